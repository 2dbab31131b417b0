# Formatters, and the Python linter and type checker. The clients' step checks their types.
cargo fmt --all --check
git ls-files -z '*.c' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
ruff check .
ruff format --check .
git ls-files -z '*.py' ':!:*/tests/*' ':!:proto/clients' ':!:docs/examples' | xargs -0 -r -n 1 mypy --strict
