"""From a page that holds slots to the file that is published."""
