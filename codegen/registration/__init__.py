"""What registers an operator with GE and builds it: REG_OP, OpDef, CMake, and their places."""
