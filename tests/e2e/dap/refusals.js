"use strict";

const assert = require("node:assert/strict");
const { play } = require("./editor");

play(async (editor) => {
    await editor.initializeRequest();
    await assert.rejects(editor.customRequest("stepBack", {}), /does not support the request 'stepBack'/);
    await assert.rejects(editor.evaluate("x", "repl"), /no job yet/);
    await assert.rejects(editor.launchRequest({}), /name the "program"/);
    await assert.rejects(editor.launchRequest({ program: "app", ranks: "4" }), /"ranks" must be a positive/);
    await assert.rejects(editor.attachRequest({ run: "no such run" }), /no such run/);
    await assert.rejects(editor.launchRequest({ program: "./no such é" }), /no such é/);
});
