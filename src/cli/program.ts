// The grammar of the command line. Each command's code is loaded only when it is chosen, to keep start-up short.

import { Option, type Command as BaseCommand } from 'commander';
import { RUN_STATES } from '../workflow/vocabulary.ts';
import {
  collect,
  Command,
  cwdOption,
  from,
  inputOption,
  limitOptions,
  packageVersion,
  proofOptions,
  repeatOption,
  stdinOption,
  unconfinedOption,
  type Action,
  type Define,
} from './grammar.ts';
import { defineImport } from './program-import.ts';
import { defineRetention } from './program-retention.ts';
import { defineTeam } from './program-team.ts';

const SHIPPED_HELP = `
Shipped workflows, which run by name in any repository:
  praxis run fix -i issue=TEXT [-i pr=true]   fix an issue on a reviewed branch
  praxis run review [-i base=REF]             review the current changes
  praxis run backlog -i 'tickets=["…"]'       one branch for each ticket`;

const EPILOGUE = `
New here? "praxis demo" shows a whole run, with no key and no set-up.
In a repository, try "praxis run review" or "praxis run fix -i issue=TEXT".
Exit codes: 0 done, 1 refused, failed or canceled, 2 bad usage or file,
3 waiting for a human.`;

export function buildProgram(choose: (action: Action, command: BaseCommand) => void): Command {
  const program = new Command('praxis')
    .description('Runs coding agents, commands and human decisions as durable, governed workflows.')
    .option('--json', 'print one JSON value')
    .option('--home <folder>', 'where state lives (default: $PRAXIS_HOME)')
    .option('--url <url>', 'a server to use in place of the home (default: $PRAXIS_URL)')
    .option('--as <name>', 'the user who decides, or signs in')
    .option('--lend <variable>', 'with --url: let the work borrow this variable of yours', collect)
    .addOption(new Option('--token [token]').hideHelp())
    .version(packageVersion())
    .addHelpText('after', EPILOGUE)
    .configureHelp({ showGlobalOptions: true, subcommandTerm: withoutOptions })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  const define: Define = (usage, description, load, parent = program) =>
    parent
      .command(usage)
      .description(description)
      .action(function (...given) {
        choose(async (context) => (await load())(context, ...(given as never[])), this);
      });

  program.commandsGroup('Begin:');
  defineBeginning(define);
  program.commandsGroup('Run:');
  defineRunning(define);
  program.commandsGroup('Look:');
  defineLooking(define);
  program.commandsGroup('Decide:');
  defineDeciding(define);
  defineChanging(define);
  defineScheduling(define, program.command('schedule').description('run a workflow at set times'));
  program.commandsGroup('Share:');
  defineTeam(define, program);
  program.commandsGroup('Operate:');
  defineOperating(define);
  defineImport(define, program);
  return program.helpCommand('help [command]', "show a command's flags");
}

function withoutOptions(command: BaseCommand): string {
  return `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();
}

const demo = () => import('./demo/demo.ts');
const init = () => import('./commands/init.ts');
const doctor = () => import('./commands/doctor.ts');
const verify = () => import('./commands/verify.ts');
const backup = () => import('./commands/backup.ts');
const validate = () => import('./commands/validate.ts');
const start = () => import('./commands/start.ts');
const steer = () => import('./commands/steer.ts');
const look = () => import('./commands/look.ts');
const diff = () => import('./commands/diff.ts');
const history = () => import('./commands/history.ts');
const logs = () => import('./commands/logs.ts');
const report = () => import('./commands/report.ts');
const inbox = () => import('./commands/inbox.ts');
const decide = () => import('./commands/decide.ts');
const change = () => import('./commands/change.ts');
const schedule = () => import('./commands/schedule.ts');
const login = () => import('./commands/login.ts');
const mcp = () => import('./mcp/server.ts');
const operate = () => import('./commands/operate.ts');

function defineBeginning(define: Define): void {
  define('demo', 'watch a whole run; needs no key or set-up', from(demo, 'demo')).option(
    '-y, --yes',
    "play the owner's part, asking nothing",
  );
  define('init [name]', 'write a workflow here, or a copy of a shipped one', from(init, 'init'))
    .addOption(inputOption('install, test, agent or model, in place of what is detected'))
    .addHelpText('after', SHIPPED_HELP);
  define('doctor', 'check that this machine can run agents', from(doctor, 'doctor'))
    .option('--unconfined', 'let runs go without a sandbox where there is none (a human decision)')
    .addOption(new Option('--confined', 'withdraw that').conflicts('unconfined'))
    .addOptions(proofOptions());
  define('validate <file>', 'check a workflow and show what it may do', from(validate, 'validate')).addOption(
    inputOption("a shipped workflow's install, test, agent or model"),
  );
  define('enroll', 'set the passphrase that guards decisions', from(decide, 'enroll'))
    .option('--code', 'take up an invitation or a recovery code')
    .addOption(stdinOption('read it from stdin, after the old one or the code'));
}

function defineRunning(define: Define): void {
  define('run <file>', 'start a workflow and follow it', from(start, 'run'))
    .addOption(inputOption())
    .option('-d, --detach', 'print the id and return at once')
    .addOption(
      new Option('--dry-run', 'show the path, permissions and worst-case cost; run nothing').conflicts([
        'detach',
        'show',
        'material',
      ]),
    )
    .option('--stand-ins <file>', 'how steps end in a dry run, as YAML or JSON')
    .addOption(cwdOption())
    .addOption(unconfinedOption())
    .addOptions(proofOptions())
    .addHelpText('after', SHIPPED_HELP);
  define('wait <id>', 'follow a work order until it ends or needs you', from(start, 'wait'));
  define('pause <id> [step]', 'pause a work order, or one branch', from(steer, 'pause'));
  define('resume <id> [step]', 'go on after a pause or a mended hold', from(steer, 'resume'))
    .addOption(unconfinedOption())
    .addOptions(proofOptions());
  define('cancel <id> [step]', 'cancel a work order, or one branch', from(steer, 'cancel'));
  define('retry <id> <step>', 'try a held step again, or lengthen a loop', from(steer, 'retry'))
    .option('--passes <n>', 'how many passes an exhausted loop gains (default: 1)')
    .option('--from-reserve', 'let the step spend the protected reserve')
    .addOption(repeatOption())
    .addOptions(proofOptions());
  define('signal <id> <name>', 'send a signal to a waiting step', from(steer, 'signal')).option(
    '--data <json>',
    "the waiting step's output",
  );
}

function defineLooking(define: Define): void {
  define('list', 'list work orders, newest first', from(look, 'list'))
    .option('--open', 'only open ones')
    .option('--all', 'more than the newest 50')
    .option('--search <text>', "a part of the id, the name, the folder or the starter's name")
    .addOption(
      new Option('--state <state>', 'the state of the run').choices(
        [...RUN_STATES, 'IMPORTED'].map((state) => state.toLowerCase()),
      ),
    );
  define('status <id>', 'show steps, usage, gates and holds', from(look, 'status')).option(
    '--all',
    'show every step, however many',
  );
  define('why <id> [step]', 'explain the state, and what moves it', from(look, 'why'));
  define('logs <id> [step]', 'show what steps printed', from(logs, 'logs')).option(
    '-f, --follow',
    'go on until the work order ends or needs you',
  );
  define('diff <id> [step]', 'show the changes in the workspace', from(diff, 'diff'));
  define('history <id>', 'show all that has happened', from(history, 'history')).option(
    '--material',
    'also what the human saw for each decision',
  );
  define('report <id>', 'write the handoff report, as Markdown', from(report, 'report'));
  define('inbox', 'go through all that waits for you', from(inbox, 'inbox'));
  define('ui', 'open the console in a browser', from(login, 'ui'));
}

function defineDeciding(define: Define): void {
  define('approve <id> [step]', 'approve a gate or a proposed change', from(decide, 'approve'))
    .option('--note <text>', 'recorded with the approval')
    .addOption(repeatOption())
    .addOptions(proofOptions());
  define('reject <id> [step]', 'reject a gate or a proposed change', from(decide, 'reject'))
    .requiredOption('--reason <text>', 'why; redone steps receive it as feedback')
    .addOption(repeatOption())
    .addOptions(proofOptions());
  define('answer <id> <step> <value>', 'answer a question', from(decide, 'answer')).addOptions(
    proofOptions(),
  );
  define('limit <id> [step]', 'change the limits of a work order or a branch', from(decide, 'limit'))
    .addOptions(limitOptions())
    .option('--per-run', 'change the limits of each run')
    .addOptions(proofOptions());
  define('reconcile <id> [step...]', 'say whether an uncertain effect happened', from(decide, 'reconcile'))
    .addOption(new Option('--applied', 'it happened: go on without repeating it').conflicts('notApplied'))
    .addOption(new Option('--not-applied', 'it did not happen'))
    .requiredOption('--note <text>', 'how you know')
    .option('--spent <dollars>', 'with no step: what a restored work order has cost since its backup')
    .addOption(
      new Option('--output <value>', "an applied step's output, as JSON or text").conflicts('notApplied'),
    )
    .addOptions(proofOptions());
  define('rerun <id> [file]', 'start a linked run under the same limits', from(start, 'rerun'))
    .option('--reuse', 'keep finished results that are still valid')
    .addOption(inputOption())
    .addOption(cwdOption())
    .addOption(repeatOption())
    .option('-d, --detach', 'print the id and return at once')
    .addOptions(proofOptions());
  define('invalidate <id>', 'withdraw an acceptance', from(decide, 'invalidate'))
    .requiredOption('--reason <text>', 'why')
    .addOptions(proofOptions());
}

function defineChanging(define: Define): void {
  const dryRun = (): Option => new Option('--dry-run', 'show the review, and change nothing');
  const propose = new Option('--propose', 'leave it in the inbox, for a human to decide');
  define('change <id> <file>', 'change a live run, keeping finished work', from(change, 'change'))
    .addOption(dryRun())
    .addOption(propose.conflicts(['dryRun', 'repeat', 'show', 'material', 'passphraseStdin']))
    .addOption(cwdOption())
    .option('--reason <text>', 'recorded with the change')
    .addOption(repeatOption())
    .addOptions(proofOptions());
  define('replace <id> [step]', 'give unfinished steps to another agent', from(change, 'replace'))
    .requiredOption('--agent <name>', 'claude, codex, or a name under the workflow\'s "agents"')
    .option('--model <name>', "the successor's model")
    .addOption(dryRun())
    .option('--reason <text>', 'recorded with the change')
    .addOptions(proofOptions());
}

function defineScheduling(define: Define, parent: Command): void {
  const overlap = new Option('--overlap <rule>', 'when the last tick still runs');
  const catchUp = new Option('--catch-up <rule>', 'for ticks missed while Praxis was down');
  define('add <file>', 'add a schedule; its limits cover all ticks together', from(schedule, 'add'), parent)
    .addOption(new Option('--cron <expression>', 'such as "0 3 * * 1-5"').conflicts(['every', 'at']))
    .addOption(new Option('--every <duration>', 'such as 30m').conflicts('at'))
    .option('--at <time>', 'once, such as 2030-01-31T09:00:00Z')
    .addOption(new Option('--tz <zone>', "for --cron (default: this machine's)").conflicts(['every', 'at']))
    .addOption(overlap.choices(['skip', 'queue', 'allow']).default('skip'))
    .addOption(catchUp.choices(['once', 'skip', 'all']).default('once'))
    .addOption(inputOption())
    .addOption(cwdOption())
    .addOptions(limitOptions())
    .addOption(unconfinedOption())
    .addOptions(proofOptions());
  define('list', 'list schedules', from(schedule, 'list'), parent);
  define('remove <id>', 'end a schedule; ticks under way go on', from(schedule, 'remove'), parent);
}

function defineOperating(define: Define): void {
  define('serve', 'run the coordinator in the foreground', from(operate, 'serve'))
    .option('--install', 'make it a service of this user instead')
    .addOption(new Option('--uninstall', 'stop and remove that service').conflicts('install'));
  define('stop', 'end the coordinator', from(operate, 'stop')).option(
    '--force',
    'do not wait for steps that should finish',
  );
  define('verify [id]', 'check the journal and the stored files', from(verify, 'verify')).option(
    '--file <export>',
    'check an export or an archive instead, with no home',
  );
  defineRetention(define);
  define('backup <folder>', 'copy the home, while it runs', from(backup, 'backup'));
  define('restore <folder>', 'fill an empty home from a backup', from(backup, 'restore')).option(
    '--digest <sha256>',
    'refuse any backup but the one that printed this',
  );
  define('migrate', "bring an older release's store up to date", from(backup, 'migrate')).option(
    '--backup <folder>',
    'where its backup goes (default: backups/ in the home)',
  );
  define('mcp', 'serve your own assistant over stdio; it can never decide', from(mcp, 'mcp')).addOption(
    cwdOption(),
  );
}
