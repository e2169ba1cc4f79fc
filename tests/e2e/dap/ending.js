"use strict";

const assert = require("node:assert/strict");
const { play } = require("./editor");

play(async (editor, program) => {
    const settings = { program, ranks: 2, stopOnEntry: true, commands: ["assert item[*] < 12"] };
    await editor.after(() => editor.launch(settings), "initialized");
    assert.equal((await editor.after(() => editor.configurationDone(), "stopped")).reason, "entry");
    const stop = await editor.after(() => editor.continueRequest({ threadId: 1 }), "stopped");
    assert.equal(stop.reason, "exception");
    assert.match(editor.printed.console, /item\[2\]/);
    await editor.after(() => editor.terminateRequest({}), "terminated");
    assert.equal(editor.printed.stdout, undefined);
});
