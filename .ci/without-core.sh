# Sourced by steps that link nothing: these flags spare cargo a compilation of the core and the lab.
links=target.$(rustc --print host-tuple)
only_without_core=(--config "$links.ecc.include='$PWD/core-c/include'")
without_core=("${only_without_core[@]}" --config "$links.ecc_lab.include='$PWD/core-c/lab/include'")
