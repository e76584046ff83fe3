"""Runs over files and folder trees: plan the names, render each file, write and record the outputs."""
