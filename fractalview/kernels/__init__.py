"""The mathematics of one pixel, written once for both processors. docs/method.md derives it."""
