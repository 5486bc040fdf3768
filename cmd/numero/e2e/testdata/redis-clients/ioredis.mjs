// Prints the replies of one round of commands, and then "round", until STOP_FILE exists.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const { Redis } = createRequire(import.meta.url)("ioredis"); // found through NODE_PATH
const redis = new Redis(process.env.REDIS_URL);

while (!existsSync(process.env.STOP_FILE)) {
  const replies = [await redis.incr("ids")];
  assert.equal(await redis.expire("ids", 60), 1);
  for (const batch of [redis.pipeline(), redis.multi()]) {
    for (const [error, value] of await batch.incr("ids").incr("ids").exec()) {
      assert.ifError(error);
      replies.push(value);
    }
  }
  replies.push(...(await redis.call("NUMERO.RESERVE", "ids", "COUNT", 2)));
  console.log([...replies, "round"].join("\n"));
}
await redis.quit();
