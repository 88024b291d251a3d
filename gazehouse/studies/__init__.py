"""The experiments of Avemo (2015) and Perry (2020)."""
