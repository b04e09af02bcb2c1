# Gradle, from conda-forge. Only its own program goes on the path, and not the JDK that comes with it.
if [[ ! -x $TESTLOOP_TOOLS/gradle/bin/gradle ]]; then
  micromamba create --yes --quiet --prefix "$TESTLOOP_TOOLS/gradle" --channel conda-forge gradle
fi
mkdir -p "$TESTLOOP_TOOLS/gradle-bin"
ln -sf "$TESTLOOP_TOOLS/gradle/bin/gradle" "$TESTLOOP_TOOLS/gradle-bin/gradle"
export PATH=$TESTLOOP_TOOLS/gradle-bin:$PATH

# The tests start dozens of JVMs, and none lives long enough to repay the optimising compiler.
export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS:-} -XX:TieredStopAtLevel=1 -XX:+NeverActAsServerClassMachine"
