"""Target files: what the user asks for and allows. This package reads no network and no state."""
