"""Complex numbers in fixed point, as vectors of digits, and a formula's step on them."""
