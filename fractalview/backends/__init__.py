"""The CPU and the GPU behind one small interface. They launch programs; the mathematics is not here."""
