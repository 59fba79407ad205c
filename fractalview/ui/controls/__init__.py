"""The groups of the toolbar. Each shows one part of the scene and changes it."""
