// The grammar of the commands about users, tokens and signing in.

import { Option } from 'commander';
import { ROLES } from '../protocol/roles.ts';
import { from, proofOptions, stdinOption, type Command, type Define } from './grammar.ts';

const login = () => import('./commands/login.ts');
const people = () => import('./commands/people.ts');

export function defineTeam(define: Define, program: Command): void {
  define('login', 'sign in to the server that --url names', from(login, 'login'))
    .addOption(new Option('--oidc', 'in the browser').conflicts(['code', 'passphraseStdin']))
    .option('--code', 'with an invitation or a recovery code, which sets a passphrase')
    .addOption(stdinOption('read the passphrase from stdin, after the code if there is one'));
  define('logout', 'revoke and forget that sign-in', from(login, 'logout'));
  define('whoami', 'show who you are to the coordinator', from(login, 'whoami'));
  defineUsers(define, program.command('user').description('manage the people who may look and decide'));
  defineTokens(define, program.command('token').description("manage programs' tokens"));
  define('audit', 'show what was done to users, tokens and the installation', from(people, 'audit')).option(
    '--material',
    'also what the human saw for each decision',
  );
}

function defineUsers(define: Define, parent: Command): void {
  const role = (): Option =>
    new Option('--role <role>', 'each may do all that those before it may').choices(ROLES);
  const email = (): Option => new Option('--email <address>', 'by which the OIDC provider knows the user');
  define('list', 'list users', from(people, 'users'), parent);
  define('invite <name>', 'add a user, and print the invitation', from(people, 'invite'), parent).addOptions([
    role().default('viewer'),
    email(),
    ...proofOptions(),
  ]);
  define('assign <name>', "change a user's role or address", from(people, 'assign'), parent).addOptions([
    role(),
    email(),
    ...proofOptions(),
  ]);
  define('remove <name>', 'remove a user', from(people, 'remove'), parent).addOptions(proofOptions());
  define(
    'reset <name>',
    "end a user's credentials, and print a new invitation",
    from(people, 'reset'),
    parent,
  ).addOptions(proofOptions());
  define(
    'recovery-code',
    'print a code that can replace your credentials',
    from(people, 'recoveryCode'),
    parent,
  ).addOptions(proofOptions());
  define(
    'recover <name>',
    "print a code that replaces an owner's after three days",
    from(people, 'recover'),
    parent,
  )
    .option('--cancel', "stop a pending recovery, with that owner's credential")
    .addOption(stdinOption());
}

function defineTokens(define: Define, parent: Command): void {
  const role = new Option('--role <role>', 'viewer by default, and operator with --agent');
  define('list', 'list tokens and sign-ins', from(people, 'tokens'), parent);
  define('create <name>', 'make a token, and print it once', from(people, 'createToken'), parent)
    .option('--agent', 'for an assistant: what it starts waits for a human')
    .addOption(role.choices(['viewer', 'operator']))
    .option('--work-order <id>', 'the only one that it may touch')
    .option('--expires <duration>', 'such as 12h (default: 30d)')
    .addOptions(proofOptions());
  define('revoke <id>', 'end a token or a sign-in at once', from(people, 'revokeToken'), parent);
}
