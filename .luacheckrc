std = "lua54"
max_line_length = 100

-- What the generator supplies; templates/lib/api.d.lua declares their types.
read_globals = {
  "target", "template", "reducer", "fill", "needs_vectors",
  "is_value", "known", "min", "max", "less", "at_most", "equal", "both", "wide_quotient",
}

-- Declarations define those globals, as functions with no body.
files["**/*.d.lua"] = { globals = read_globals, unused = false, unused_args = false }
