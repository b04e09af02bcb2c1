import { once } from "node:events";
import { connect } from "node:net";

export async function dial(target) {
  const socket = connect(target, "127.0.0.1");
  await once(socket, "connect");
  socket.destroy();
}

export async function ping(port) {
  await dial(port);
  return true;
}
