import { existsSync, statSync } from 'node:fs';
import { AGENT_NAMES, AGENT_PROGRAMS } from '../../pin/agents.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import type { Finding } from '../../protocol/probe.ts';
import type { QueryResults } from '../../protocol/queries.ts';
import { LENT_VARIABLES } from '../../workflow/agent-programs.ts';
import type { Context } from '../context.ts';
import { showOnly, takeDecision, type Decision, type ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { recoveryWarnings } from '../recoveries.ts';
import { renderChecks, type Check } from '../render/checks.ts';
import { done } from './send.ts';

type Probed = QueryResults['probe'];

/** The probe reads from the store. */
const DATABASE_IS_FINE: Check = { name: 'database', state: 'ok', detail: 'PostgreSQL answers.' };

interface DoctorFlags extends ProofFlags {
  unconfined?: boolean;
  confined?: boolean;
}

export async function doctor(context: Context, flags: DoctorFlags): Promise<Outcome> {
  if (flags.unconfined) return waive(context, flags);
  if (flags.show || flags.material !== undefined)
    throw badUsage('--show and --material go with --unconfined, which is the only decision here.');
  if (flags.confined) return done(await context.praxis.command({ type: 'waive', unconfined: false }));
  const checks = [
    { name: 'node', state: 'ok', detail: process.versions.node } as const,
    ...(await examine(context)),
  ];
  const ok = checks.every(({ state }) => state !== 'broken');
  return {
    json: { ok, checks },
    text: () => renderChecks(checks),
    exitCode: ok ? EXIT.done : EXIT.refused,
  };
}

async function waive(context: Context, flags: ProofFlags): Promise<Outcome> {
  const decision: Decision = { command: { type: 'waive', unconfined: true }, material: flags.material };
  if (flags.show) return showOnly(context.praxis, decision);
  const result = await takeDecision(context.praxis, await findPerson(context, flags), decision);
  return done(result, ['To withdraw it', 'praxis doctor --confined']);
}

async function examine({ praxis }: Context): Promise<Check[]> {
  const { home, url } = praxis;
  const homeIsFine: Check = { name: 'home', state: 'ok', detail: home.root };
  try {
    const probed = await praxis.query({
      type: 'probe',
      env: praxis.origin(home.root, home.root).env ?? {},
      credentials: praxis.lend(AGENT_NAMES.flatMap((name) => LENT_VARIABLES[name])),
      agents: Object.values(AGENT_PROGRAMS),
      thorough: true,
    });
    const place: Check[] = url
      ? [{ name: 'server', state: 'ok', detail: url }]
      : [homeIsFine, configCheck(home), ...(existsSync(home.databaseMark) ? [DATABASE_IS_FINE] : [])];
    const recoveries = (await recoveryWarnings(praxis)).map((detail): Check => ({
      name: 'recovery',
      state: 'warning',
      detail,
    }));
    return [...place, ...machineChecks(probed), ...recoveries, ...agentChecks(probed)];
  } catch (error) {
    if (!(error instanceof PraxisError) || praxis.isInStep) throw error;
    // The caller is at fault, and not the machine.
    if (error.code === 'UNAUTHENTICATED' || error.code === 'FORBIDDEN') throw error;
    const name = url ? 'server' : culpritOf(error);
    return [
      ...(name === 'config' || name === 'database' ? [homeIsFine] : []),
      { name, state: 'broken', detail: error.message },
      { name: 'the rest', state: 'absent', detail: 'Not checked, because that takes a working coordinator.' },
    ];
  }
}

function culpritOf({ code, message }: PraxisError): string {
  if (code === 'INVALID_CONFIG') return 'config';
  if (code !== 'UNAVAILABLE') return 'coordinator';
  return /^(Cannot open postgresql:|The store )/.test(message) ? 'database' : 'home';
}

/** The coordinator that has just answered found the file valid, but read it only when it started. */
function configCheck({ config, address }: HomeLayout): Check {
  const name = 'config';
  if (!existsSync(config)) return { name, state: 'ok', detail: 'The defaults: the home has no config.yaml.' };
  if (statSync(config).mtimeMs <= statSync(address).mtimeMs) return { name, state: 'ok', detail: config };
  const detail = `${config} has changed since the coordinator read it. To apply and check it: praxis stop && praxis doctor`;
  return { name, state: 'warning', detail };
}

function needed(name: string, { ok, detail }: Finding): Check {
  return { name, state: ok ? 'ok' : 'broken', detail };
}

function machineChecks({ git, sandbox, unconfinedBy, owner, secrets }: Probed): Check[] {
  return [
    needed('git', git!),
    sandboxCheck(sandbox!, unconfinedBy),
    owner === undefined
      ? {
          name: 'owner',
          state: 'absent',
          detail: 'No passphrase yet. Set one with "praxis enroll", or at your first decision.',
        }
      : { name: 'owner', state: 'ok', detail: owner },
    ...Object.entries(secrets).map(([name, finding]) => needed(`secret ${name}`, finding)),
  ];
}

function sandboxCheck({ ok, detail }: Finding, unconfinedBy: string | undefined): Check {
  const name = 'sandbox';
  if (unconfinedBy === undefined) {
    const wayOut = 'Or let agents run with your own rights: praxis doctor --unconfined';
    return needed(name, { ok, detail: ok ? detail : `${detail}\n${wayOut}` });
  }
  const waived = `Where there is no sandbox, runs go without one, as ${unconfinedBy} decided. To withdraw that: praxis doctor --confined`;
  return { name, state: ok ? 'ok' : 'warning', detail: `${detail}\n${waived}` };
}

/** No agent is needed by every run, so none counts as broken. */
function agentChecks({ agents }: Probed): Check[] {
  const noneInstalled = agents.every(({ program }) => !program.ok);
  return agents.map(({ program, login }, at) => {
    const name = AGENT_NAMES[at]!;
    if (!program.ok) return { name, state: noneInstalled ? 'warning' : 'absent', detail: program.detail };
    return { name, state: login.ok ? 'ok' : 'warning', detail: `${program.detail}\nLogin: ${login.detail}` };
  });
}
