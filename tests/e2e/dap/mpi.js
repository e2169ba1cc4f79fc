"use strict";

const assert = require("node:assert/strict");
const { lineOf, play, valuesOf } = require("./editor");

const RANKS = 3;

play(async (editor, program, jobFolder, path) => {
    const sourceMap = { [jobFolder]: process.cwd() };
    const sends = { path, line: lineOf(path, "sends") };
    await editor.hitBreakpoint({ program, ranks: RANKS, sourceMap }, sends);

    const [doubted] = await editor.breakAt(path, [{ line: 1 }]);
    assert.deepEqual([doubted.verified, doubted.reason], [false, "pending"]);
    await editor.breakAt(path, []);
    await editor.setFunctionBreakpointsRequest({
        breakpoints: [{ name: "MPI_Recv", condition: "peer == 1" }],
    });
    const stop = await editor.after(() => editor.continueRequest({ threadId: 1 }), "stopped");
    const frames = await editor.frames(stop.threadId);
    assert.deepEqual(
        frames.slice(0, 2).map(({ name, source, line }) => [name, source.path, line]),
        [
            ["pass_on, in MPI_Recv", path, lineOf(path, "receives")],
            ["main", path, lineOf(path, "passes")],
        ],
    );
    const [own, all] = await editor.scopes(frames[0]);
    assert.deepEqual([own.peer.value, own.tag.value], ["1", "7"]);
    assert.equal(all["peer (rank 2)"].value, "1");

    // Rank 1 must be free to send before rank 2 can get past its receive.
    await editor.setFunctionBreakpointsRequest({
        breakpoints: [{ name: "MPI_Recv finished", condition: "peer == 1" }],
    });
    await editor.after(() => editor.continueRequest({ threadId: stop.threadId }), "stopped");
    const payload = await editor.evaluate("payload", "watch", (await editor.frames(stop.threadId))[0]);
    assert.deepEqual(valuesOf(await editor.variables(payload.variablesReference)), {
        "[0]": "1",
        "[1]": "2",
        "[2]": "3",
    });

    const step = await editor.after(() => editor.nextRequest({ threadId: stop.threadId }), "stopped");
    assert.deepEqual([step.reason, step.threadId], ["step", stop.threadId]);
    assert.equal((await editor.frames(step.threadId))[0].name, "pass_on, in MPI_Wait");
    assert.equal(await editor.runToEnd(), 0);
    assert.equal(editor.printed.stdout, "begun\ndone\n");
});
