// Reserves one number and prints it: node reserve.mjs SEQUENCE

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const urls = (process.env.NUMERO_URL ?? "http://127.0.0.1:7400").split(",");
const token = process.env.NUMERO_TOKEN ?? "";

async function reserve(sequence, fields) {
  // One key for every attempt: that is what makes a retry safe.
  const headers = { Authorization: `Bearer ${token}`, "Idempotency-Key": randomUUID() };
  const body = JSON.stringify(fields);
  let failure;
  for (let attempt = 0; attempt < 12; attempt++) {
    const url = `${urls[attempt % urls.length]}/v1/sequences/${sequence}/reserve`;
    try {
      const reply = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(15_000) });
      if (reply.ok) return (await reply.json()).numbers;
      failure = new Error(`${reply.status}: ${await reply.text()}`);
      if (![408, 429, 502, 503, 504].includes(reply.status)) break;
    } catch (error) {
      failure = error;
    }
    await sleep(Math.min(50 * 2 ** attempt, 2000));
  }
  throw failure;
}

const [number] = await reserve(process.argv[2], { count: 1 });
console.log(number);
