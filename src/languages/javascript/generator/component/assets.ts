import { basename } from "node:path";
import type { Plugin } from "esbuild";

const CLASS_NAMES =
  'module.exports = Object.create(new Proxy({}, { get: (_, name) => (name === "__esModule" ? undefined : name) }));';

/** Style sheets and pictures, as test runners serve them: a class is its own name, and a picture is an address. */
export const assetPlugin: Plugin = {
  name: "assets",
  setup(builder) {
    builder.onLoad({ filter: /\.module\.(css|s[ac]ss|less)$/ }, () => ({ contents: CLASS_NAMES, loader: "js" }));
    builder.onLoad({ filter: /\.(svg|png|jpe?g|gif|webp|avif|ico)$/ }, ({ path, suffix }) => ({
      contents: `export const ReactComponent = "svg"; export default ${suffix === "?react" ? '"svg"' : JSON.stringify(`/${basename(path)}`)};`,
      loader: "js",
    }));
  },
};
