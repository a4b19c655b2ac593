"""The mean of a graph over one named law: in closed form where there is one."""
