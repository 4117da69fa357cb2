"""The checks, one topic a module. They return findings and doubts. `verify.gate` says who calls which."""
