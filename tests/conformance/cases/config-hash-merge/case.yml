about: "With hash_behaviour = merge, mappings merge across every level of precedence."
args: [-e, '{"lab": {"e1": 1}}', -e, '{"lab": {"e2": 1}}']
