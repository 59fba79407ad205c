"""Big-number work: reference orbits, and the tables that let pixels skip along them."""
