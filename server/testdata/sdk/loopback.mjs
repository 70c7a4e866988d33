// Loaded before an SDK: ends the test if anything tries to reach another host.
import net from "node:net";

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const { host } = args.flat()[0];
  if (host !== "127.0.0.1") {
    console.error(`an SDK tried to reach ${host}`);
    process.exit(1);
  }
  return connect.apply(this, args);
};
