# React and Testing Library, for the sample application whose components get tests.
if [ ! -d "$TESTLOOP_TOOLS/react/node_modules/@testing-library/jest-dom" ]; then
  npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TESTLOOP_TOOLS/react" \
    react@19 react-dom@19 @testing-library/react@16 @testing-library/dom@10 @testing-library/jest-dom@6 \
    jsdom@26 vitest@4 vite@6
fi
