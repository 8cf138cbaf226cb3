"""Splits a restaurant bill between friends, in whole cents."""
