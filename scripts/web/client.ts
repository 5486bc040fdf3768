// Calls a node through types that openapi-typescript made from its /openapi.yaml.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./generated/served.js";

const numero = createClient<paths>({ baseUrl: process.env.NUMERO_URL, headers: { Authorization: `Bearer ${process.env.NUMERO_TOKEN}` } });
const path = { key: "typescript" };

const created = await numero.PUT("/v1/sequences/{key}", { params: { path }, body: { format: "TS-{seq}", start: "9007199254740993" } });
assert.equal(created.response.status, 201, created.error?.detail);

const draw = () => numero.POST("/v1/sequences/{key}/reserve", { params: { path, header: { "Idempotency-Key": "once" } }, body: { count: 2 } });
const first = await draw();
assert.deepEqual(first.data?.numbers, ["TS-9007199254740993", "TS-9007199254740994"]);
assert.equal(first.data?.last, "9007199254740994");

const again = await draw();
assert.deepEqual(again.data?.numbers, first.data?.numbers);
assert.equal(again.response.headers.get("Idempotent-Replayed"), "true");

const ledger = await numero.GET("/v1/sequences/{key}/ledger", { params: { path, query: { kind: "issued" } } });
assert.ok(typeof ledger.data === "object"); // With format=csv it is text.
assert.deepEqual(ledger.data.items.map(({ count }) => count), [2]);

const unsafe = await numero.POST("/v1/preview", { body: { definition: { format: "{MMdd}-{seq}", reset: "daily" } } });
assert.equal(unsafe.error?.code, "unsafe_definition");
assert.ok(unsafe.error?.collision?.text);

// @ts-expect-error The types are strict enough to refuse what the server refuses.
const mistyped = await numero.POST("/v1/sequences/{key}/reserve", { params: { path }, body: { count: "two" } });
assert.equal(mistyped.error?.code, "invalid_request");

console.log("The generated TypeScript client works.");
