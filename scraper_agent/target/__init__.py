"""The contract: what the user asks for and allows. Pure."""
