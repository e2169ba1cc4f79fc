/** Tells VS Code how to start `parlens dap`. The settings of a session are in package.json. */
"use strict";

const { spawnSync } = require("node:child_process");
const vscode = require("vscode");

const DEBUG_TYPE = "parlens";
const LUNA_LANGUAGE = "luna";

/**
 * @param {vscode.DebugSession} session
 * @returns {vscode.DebugAdapterExecutable}
 */
function createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder;
    const command = vscode.workspace.getConfiguration(DEBUG_TYPE, folder).get("path", "parlens");
    const options = { cwd: folder?.uri.fsPath };
    // VS Code says nothing when an adapter cannot be started.
    const { error } = spawnSync(command, ["--version"], options);
    if (error) {
        throw new Error(
            `Cannot run "${command}" (${error.message}). Set parlens.path to the command's path.`,
        );
    }
    return new vscode.DebugAdapterExecutable(command, ["dap"], options);
}

/**
 * Without a launch.json the configuration is empty, and the LuNA program in view is meant.
 * @param {vscode.WorkspaceFolder | undefined} _folder
 * @param {vscode.DebugConfiguration} configuration
 * @returns {vscode.DebugConfiguration | null} null has VS Code offer to write a launch.json
 */
function resolveDebugConfiguration(_folder, configuration) {
    if (configuration.request) {
        return configuration;
    }
    if (vscode.window.activeTextEditor?.document.languageId !== LUNA_LANGUAGE) {
        return null;
    }
    return {
        ...configuration,
        type: DEBUG_TYPE,
        request: "launch",
        name: "Parlens: this file",
        program: "${file}",
        cwd: "${fileDirname}",
    };
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {void}
 */
function activate(context) {
    context.subscriptions.push(
        vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, { createDebugAdapterDescriptor }),
        vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, { resolveDebugConfiguration }),
    );
}

module.exports = { activate };
