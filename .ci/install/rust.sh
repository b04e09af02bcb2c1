# cargo-llvm-cov, and the LLVM tools of the version that rustc was built with, for the tests of Rust's coverage.
llvm_major=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
if [[ ! -x $TESTLOOP_TOOLS/rust-coverage/bin/llvm-cov-$llvm_major ]]; then
  micromamba create -y -q -p "$TESTLOOP_TOOLS/rust-coverage" -c conda-forge cargo-llvm-cov "llvm-tools=$llvm_major"
fi
