"""Plain records: claims, theorems, derivation steps, figures and results."""
