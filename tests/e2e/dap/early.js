"use strict";

const assert = require("node:assert/strict");
const { play } = require("./editor");

play(async (editor) => {
    await editor.initializeRequest();
    const printed = editor.waitForEvent("output");
    const launch = editor.launchRequest({
        program: "sh",
        args: ["-c", "echo $$ >pid; echo; exec sleep 600"],
    });
    await printed;
    await Promise.all([assert.rejects(launch, /stopped before the job began/), editor.terminateRequest({})]);
});
