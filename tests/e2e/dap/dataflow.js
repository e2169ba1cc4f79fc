"use strict";

const assert = require("node:assert/strict");
const { lineOf, play, valuesOf } = require("./editor");

async function checkBlock(editor, row) {
    const readings = await editor.variables(row.variablesReference);
    const doubles = readings["as double"];
    assert.equal(doubles.indexedVariables, 3000);
    const last = await editor.variables(doubles.variablesReference, { start: 2998, count: 5 });
    assert.deepEqual(valuesOf(last), { "[2998]": "1499.0", "[2999]": "1499.5" });
}

async function checkConsole(editor, frame) {
    assert.equal((await editor.evaluate("(row as double)[3] * 2", "watch", frame)).result, "3.0");
    assert.match((await editor.evaluate("info item[1]", "repl")).result, /not computed/);
    await assert.rejects(editor.evaluate("nonsense", "hover", frame), /nonsense/);
    const { body } = await editor.completionsRequest({ text: "brea é", column: 5 });
    assert.ok(body.targets.some(({ label, length }) => label === "break" && length === 4));
}

play(async (editor, path) => {
    const [picks, says] = [lineOf(path, "picks"), lineOf(path, "says")];
    await editor.after(() => editor.launch({ program: path, ranks: 3 }), "initialized");
    const [set, misplaced] = await editor.breakAt(path, [{ line: picks, condition: "i == 1" }, { line: 1 }]);
    assert.deepEqual([set.verified, set.line, misplaced.verified], [true, picks, false]);

    const stop = await editor.after(() => editor.configurationDone(), "stopped");
    assert.deepEqual(
        [stop.reason, stop.hitBreakpointIds, stop.allThreadsStopped],
        ["breakpoint", [set.id], true],
    );
    const { threads } = (await editor.threadsRequest()).body;
    assert.deepEqual(
        threads.map(({ name }) => name),
        ["rank 0", "rank 1", "rank 2"],
    );
    assert.equal(stop.threadId, threads[1].id);

    const frames = await editor.frames(stop.threadId);
    assert.deepEqual([frames[0].source.path, frames[0].line], [path, picks]);
    assert.ok(frames.some(({ name }) => name.includes("gather")));
    const [own] = await editor.scopes(frames[0]);
    assert.equal(own.i.value, "1");
    await checkBlock(editor, own.row);
    await checkConsole(editor, frames[0]);

    await editor.breakAt(path, [{ line: says }]);
    await Promise.all([
        editor.assertStoppedLocation("breakpoint", { path, line: says }),
        editor.continueRequest({ threadId: stop.threadId }),
    ]);
    await assert.rejects(editor.variables(own.row.variablesReference + 100), /earlier stop/);
    assert.equal((await editor.evaluate("item[2]", "hover")).result, "12");

    assert.equal(await editor.runToEnd(), 0);
    assert.equal(editor.printed.stdout, "sum: 33\n");
});
