"""Moving the view: gestures, and the animations that they start."""
