"""scikit-learn's rules for terms, on our scanner. Only `termspace.sklearn` imports this."""
