"""Side-by-side measurements. docs/benchmarks.md holds their figures."""
