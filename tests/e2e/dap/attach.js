"use strict";

const assert = require("node:assert/strict");
const { play } = require("./editor");

play(async (editor, cwd, run) => {
    await editor.initializeRequest();
    await editor.after(() => editor.attachRequest({ cwd, run }), "initialized");
    await editor.configurationDoneRequest();
    const stop = await editor.after(() => editor.pauseRequest({ threadId: 1 }), "stopped");
    assert.equal(stop.reason, "pause");
    const { threads } = (await editor.threadsRequest()).body;
    assert.equal(threads.length, 2);
    for (const { id } of threads) {
        assert.ok((await editor.frames(id)).some(({ name }) => name.startsWith("main")));
    }
});
