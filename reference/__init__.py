"""The methods in plain NumPy, scikit-image and scikit-learn, to be read beside the papers.

They are the tests' oracle and the benchmarks' baseline, and are not installed with the package.
"""
