"""The dataflow benchmark: LuNA programs, their peers, and the kernels that they share."""
