"""The regression and hyperplane studies of Avemo (2015)."""
