"""The named laws, one record each."""
