/** An editor, made of Microsoft's test client. A scenario is run as `node SCENARIO PARLENS ARGUMENT...`. */
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

// Only a failing test ever waits this long.
const TIME_LIMIT_MS = 120_000;

const [parlens, ...scenarioArguments] = process.argv.slice(2);

class Editor extends DebugClient {
    constructor() {
        super(parlens, "dap", "parlens", {}, true);
        this.defaultTimeout = TIME_LIMIT_MS;
        this.printed = {};
        this.on("output", ({ body }) => {
            this.printed[body.category] = (this.printed[body.category] ?? "") + body.output;
        });
    }

    /** Takes a step, and returns the body of the event that follows. */
    async after(step, event) {
        const [{ body }] = await Promise.all([this.waitForEvent(event), step()]);
        return body;
    }

    async breakAt(path, breakpoints) {
        return (await this.setBreakpointsRequest({ source: { path }, breakpoints })).body.breakpoints;
    }

    async frames(threadId) {
        return (await this.stackTraceRequest({ threadId })).body.stackFrames;
    }

    async variables(variablesReference, range = {}) {
        const { body } = await this.variablesRequest({ variablesReference, ...range });
        const byName = new Map(body.variables.map((variable) => [variable.name, variable]));
        assert.equal(byName.size, body.variables.length);
        return Object.fromEntries(byName);
    }

    /** Those of the frame's rank, and those of all ranks. */
    async scopes(frame) {
        const { body } = await this.scopesRequest({ frameId: frame.id });
        return Promise.all(body.scopes.map((scope) => this.variables(scope.variablesReference)));
    }

    async evaluate(expression, context, frame) {
        return (await this.evaluateRequest({ expression, context, frameId: frame?.id })).body;
    }

    /** Returns the job's exit status. */
    async runToEnd() {
        const [exited] = await Promise.all([
            this.waitForEvent("exited"),
            this.waitForEvent("terminated"),
            this.continueRequest({ threadId: 1 }),
        ]);
        return exited.body.exitCode;
    }
}

function lineOf(path, mark) {
    const lines = fs.readFileSync(path, "utf8").split("\n");
    const line = lines.findIndex((text) => text.includes(` ${mark} */`) || text.endsWith(`// ${mark}`)) + 1;
    assert.ok(line > 0, `${path} has no mark ${mark}`);
    return line;
}

function valuesOf(variables) {
    return Object.fromEntries(Object.values(variables).map(({ name, value }) => [name, value]));
}

async function play(scenario) {
    const editor = new Editor();
    // Node would end quietly if the adapter died while a request was open.
    process.exitCode = 1;
    await editor.start();
    try {
        await scenario(editor, ...scenarioArguments);
        console.log("the scenario is over");
        process.exitCode = 0;
    } finally {
        console.log(editor.printed);
        await editor.stop();
    }
}

module.exports = { lineOf, play, valuesOf };
