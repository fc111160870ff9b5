# Generated from openapi.json by scripts/client-models.ts. Do not edit.

from __future__ import annotations

from typing import Any, Literal

from pydantic import SecretStr
from typing_extensions import TypeAliasType

from praxis_engine._model import Model


class ScheduleTimingCron(Model):
    cron: str
    time_zone: str


class ScheduleTimingEveryMs(Model):
    every_ms: int


class ScheduleTimingAt(Model):
    at: int


ScheduleOverlap = TypeAliasType("ScheduleOverlap", Literal["skip", "queue", "allow"])


ScheduleCatchUp = TypeAliasType("ScheduleCatchUp", Literal["once", "skip", "all"])


class Schedule(Model):
    timing: ScheduleTimingCron | ScheduleTimingEveryMs | ScheduleTimingAt
    overlap: ScheduleOverlap
    catch_up: ScheduleCatchUp


WorkOrderState = TypeAliasType("WorkOrderState", Literal["OPEN", "SUSPENDED", "CLOSED"])


WorkOrderDisposition = TypeAliasType("WorkOrderDisposition", Literal["COMPLETED", "CANCELED"])


class WorkOrderContract(Model):
    contract_id: str
    revision: int | None
    digest: str


RunState = TypeAliasType(
    "RunState",
    Literal[
        "RUNNING",
        "WAITING",
        "PAUSED",
        "CANCELING",
        "COMPLETED",
        "FAILED",
        "CANCELED",
        "IMPORTED",
    ],
)


StepErrorKind = TypeAliasType(
    "StepErrorKind",
    Literal[
        "exit",
        "exception",
        "rejected",
        "timeout",
        "limit",
        "exhausted",
        "auth",
        "quota",
        "agent",
        "schema",
        "expression",
        "interrupted",
        "canceled",
        "blocked",
        "other",
    ],
)


class StepError(Model):
    kind: StepErrorKind
    message: str


class WorkOrderRun(Model):
    run_id: str
    state: RunState
    segment_id: str
    predecessor_run_id: str | None = None
    plan_digest: str
    revision: int | None
    pending_change: str | None = None
    error: StepError | None = None


GateKind = TypeAliasType("GateKind", Literal["approve", "accept", "ask", "change", "contract"])


class GateView(Model):
    step: str
    kind: GateKind
    text: str
    wait_id: str
    since: int
    commands: list[str]


HoldReason = TypeAliasType(
    "HoldReason",
    Literal[
        "UNKNOWN_EFFECT",
        "LIMIT",
        "STEP_FAILED",
        "LOOP_EXHAUSTED",
        "ACCEPTANCE_FAILED",
        "RESTART",
        "CREDENTIAL_REQUIRED",
        "SANDBOX_UNAVAILABLE",
        "WORKSPACE_MISSING",
        "ARTIFACT_MISMATCH",
        "CLOCK_UNCERTAIN",
        "RESTORED",
    ],
)


HoldLimitScope = TypeAliasType("HoldLimitScope", Literal["workOrder", "run", "step"])


class HoldLimit(Model):
    scope: HoldLimitScope
    work_order_id: str
    step: str | None = None
    dimension: str
    revision: int


HoldEvidenceVerdict = TypeAliasType("HoldEvidenceVerdict", Literal["applied", "not-applied", "unknown"])


class HoldEvidence(Model):
    verdict: HoldEvidenceVerdict
    log: str


class HoldView(Model):
    hold_id: str
    reason: HoldReason
    step: str | None
    message: str
    since: int
    limit: HoldLimit | None = None
    evidence: HoldEvidence | None = None
    commands: list[str]


class WorkOrderUsageCost(Model):
    spent: str
    reserved: str
    limit: str | None = None
    reserve: str | None = None


class WorkOrderUsageTokens(Model):
    spent: str
    reserved: str
    limit: str | None = None


class WorkOrderUsageAttempts(Model):
    spent: str
    reserved: str
    limit: str | None = None


class WorkOrderUsageActive(Model):
    spent: str
    reserved: str
    limit: str | None = None


class WorkOrderUsageElapsed(Model):
    spent: str
    reserved: str
    limit: str | None = None


class WorkOrderUsage(Model):
    cost: WorkOrderUsageCost
    tokens: WorkOrderUsageTokens
    attempts: WorkOrderUsageAttempts
    active: WorkOrderUsageActive
    elapsed: WorkOrderUsageElapsed


class WorkOrderWorkspace(Model):
    path: str
    branch: str | None = None
    base: str | None = None


WorkOrderAcceptanceState = TypeAliasType("WorkOrderAcceptanceState", Literal["ACCEPTED", "INVALIDATED"])


class WorkOrderAcceptance(Model):
    state: WorkOrderAcceptanceState
    by: str
    commit: str | None = None
    reason: str | None = None


class WorkOrderCancellation(Model):
    requested_by: str
    owner: str


class WorkOrderSchedule(Model):
    timing: ScheduleTimingCron | ScheduleTimingEveryMs | ScheduleTimingAt
    overlap: ScheduleOverlap
    catch_up: ScheduleCatchUp
    next_at: int | None
    ticks: int


class WorkOrderImportedRun(Model):
    run_id: str
    last_transition: str | None
    acceptance: str | None
    spent: str
    reserved: str


WorkOrderImportedOriginalForm = TypeAliasType("WorkOrderImportedOriginalForm", Literal["journal", "export"])


class WorkOrderImportedOriginal(Model):
    form: WorkOrderImportedOriginalForm
    sha256: str
    size: int


class WorkOrderImported(Model):
    mission_id: str
    contract_id: str
    contract_digest: str
    state: WorkOrderState
    budget: str
    spent: str
    reserved: str
    deadline: str
    attempts: int
    unknown_effects: list[str]
    runs: list[WorkOrderImportedRun]
    events: int
    rejected_commands: int
    head: str
    original: WorkOrderImportedOriginal
    profile: Literal["finite-v1"] = "finite-v1"
    imported_at: int
    imported_by: str
    unavailable: list[str]


class WorkOrderView(Model):
    work_order_id: str
    parent_work_order_id: str | None = None
    name: str
    started_by: str
    state: WorkOrderState
    disposition: WorkOrderDisposition | None
    contract: WorkOrderContract
    run: WorkOrderRun
    settled: bool
    gates: list[GateView]
    holds: list[HoldView]
    usage: WorkOrderUsage
    output: Any
    source: str
    workspace: WorkOrderWorkspace | None = None
    confined: bool
    credentials: list[str]
    acceptance: WorkOrderAcceptance | None = None
    cancellation: WorkOrderCancellation | None = None
    schedule: WorkOrderSchedule | None = None
    imported: WorkOrderImported | None = None
    created_at: int
    closed_at: int | None = None


class GcPreviewResultArchived(Model):
    count: int
    ids: list[str]


class GcPreviewResultLogs(Model):
    count: int
    bytes: int


class GcPreviewResultArtifacts(Model):
    count: int
    bytes: int


class GcPreviewResultWorkspaces(Model):
    count: int
    bytes: int


class GcPreviewResultRunFolders(Model):
    count: int
    bytes: int


class GcPreviewResultKeptReason(Model):
    what: str
    why: str


class GcPreviewResultKept(Model):
    count: int
    reasons: list[GcPreviewResultKeptReason]


class GcPreviewResult(Model):
    archived: GcPreviewResultArchived
    logs: GcPreviewResultLogs
    artifacts: GcPreviewResultArtifacts
    workspaces: GcPreviewResultWorkspaces
    run_folders: GcPreviewResultRunFolders
    kept: GcPreviewResultKept


class CommandResult(Model):
    work_order_id: str | None = None
    message: str
    session: SecretStr | None = None
    token_id: str | None = None
    secret: SecretStr | None = None
    reclaimed: GcPreviewResult | None = None


class PasskeyAnswer(Model):
    attempt: str
    response: dict[str, Any]


class Proof(Model):
    challenge_id: str
    user: str | None = None
    passphrase: SecretStr | None = None
    session: SecretStr | None = None
    new_passphrase: SecretStr | None = None
    new_passkey: PasskeyAnswer | None = None


SectionFormat = TypeAliasType("SectionFormat", Literal["diff", "code"])


class Section(Model):
    heading: str
    text: str
    format: SectionFormat | None = None


class DiffView(Model):
    tree: str
    commit: str
    diff: str
    uncommitted: str | None = None
    truncated: bool
    branch: str | None = None


class PlanStep(Model):
    path: str
    kind: str
    needs: list[str]


class ChangeGraph(Model):
    before: list[PlanStep]
    after: list[PlanStep]
    modified: list[str]
    affected: list[str]


class Material(Model):
    title: str
    subject: str
    step: str | None = None
    sections: list[Section]
    notes: list[Section] | None = None
    diffs: list[DiffView]
    repeats: list[str]
    repeats_if_approved: Literal[True] | None = None
    graph: ChangeGraph | None = None
    schema_: Any | None = None


class Challenge(Model):
    challenge_id: str
    material: Material
    material_digest: str
    expires_at: int
    enrolled: bool


class Capabilities(Model):
    protocol: str
    schema_version: str
    features: list[str]


class Activity(Model):
    step: str
    text: str


ErrorCode = TypeAliasType(
    "ErrorCode",
    Literal[
        "BAD_REQUEST",
        "INVALID_WORKFLOW",
        "INVALID_INPUT",
        "INVALID_CONFIG",
        "UNSUPPORTED",
        "UNAUTHENTICATED",
        "VERIFICATION_FAILED",
        "FORBIDDEN",
        "WRONG_ORIGIN",
        "HUMAN_REQUIRED",
        "NOT_ENROLLED",
        "NOT_FOR_STEPS",
        "NOT_AN_APPROVER",
        "NOT_FOUND",
        "SLOW_READER",
        "NO_REPOSITORY",
        "WRONG_STATE",
        "ALREADY_DECIDED",
        "STALE_MATERIAL",
        "STALE_REVISION",
        "CHALLENGE_INVALID",
        "REPEAT_UNCONFIRMED",
        "LIMIT_TOO_LOW",
        "CONTRACT_CHANGED",
        "STALE_PROPOSAL",
        "AGENT_UNAVAILABLE",
        "REQUEST_CONFLICT",
        "ALREADY_RUNNING",
        "TOO_LARGE",
        "THROTTLED",
        "INTERNAL",
        "UNAVAILABLE",
    ],
)


class ErrorBodyError(Model):
    code: ErrorCode
    message: str


class ErrorBody(Model):
    error: ErrorBodyError


class Definition(Model):
    entry: str
    workflows: dict[str, Any]
    files: dict[str, str]


class Origin(Model):
    cwd: str
    folder: str
    env: dict[str, str] | None = None


class StartCommand(Model):
    type: Literal["start"] = "start"
    definition: Definition
    origin: Origin
    inputs: dict[str, Any]
    unconfined: bool | None = None


class Limits(Model):
    cost: str | None = None
    tokens: str | None = None
    attempts: str | None = None
    active: str | None = None
    elapsed: str | None = None
    reserve: str | None = None


class ScheduleCommand(Model):
    type: Literal["schedule"] = "schedule"
    definition: Definition
    origin: Origin
    inputs: dict[str, Any]
    unconfined: bool | None = None
    schedule: Schedule
    limits: Limits


class RerunCommandReplacement(Model):
    definition: Definition
    origin: Origin


class RerunCommand(Model):
    type: Literal["rerun"] = "rerun"
    work_order_id: str
    replacement: RerunCommandReplacement | None = None
    inputs: dict[str, Any] | None = None
    reuse: bool | None = None
    repeat: list[str] | None = None


class PauseCommand(Model):
    type: Literal["pause"] = "pause"
    work_order_id: str
    step: str | None = None


class ResumeCommand(Model):
    type: Literal["resume"] = "resume"
    work_order_id: str
    step: str | None = None
    unconfined: bool | None = None


class CancelCommand(Model):
    type: Literal["cancel"] = "cancel"
    work_order_id: str
    step: str | None = None


class UnscheduleCommand(Model):
    type: Literal["unschedule"] = "unschedule"
    work_order_id: str


class RetryCommand(Model):
    type: Literal["retry"] = "retry"
    work_order_id: str
    step: str
    passes: int | None = None
    from_reserve: bool | None = None
    repeat: list[str] | None = None


class SignalCommand(Model):
    type: Literal["signal"] = "signal"
    work_order_id: str
    name: str
    data: Any | None = None


class ApproveCommand(Model):
    type: Literal["approve"] = "approve"
    work_order_id: str
    step: str | None = None
    note: str | None = None
    repeat: list[str] | None = None


class RejectCommand(Model):
    type: Literal["reject"] = "reject"
    work_order_id: str
    step: str | None = None
    reason: str
    repeat: list[str] | None = None


class AnswerCommand(Model):
    type: Literal["answer"] = "answer"
    work_order_id: str
    step: str
    value: Any


class LimitCommand(Model):
    type: Literal["limit"] = "limit"
    work_order_id: str
    step: str | None = None
    per_run: bool | None = None
    limits: Limits


class ReconcileCommand(Model):
    type: Literal["reconcile"] = "reconcile"
    work_order_id: str
    steps: list[str]
    applied: bool
    note: str
    output: Any | None = None
    spent: str | None = None


class ChangeCommand(Model):
    type: Literal["change"] = "change"
    work_order_id: str
    definition: Definition
    folder: str
    reason: str | None = None
    repeat: list[str] | None = None


class ProposeCommand(Model):
    type: Literal["propose"] = "propose"
    work_order_id: str
    definition: Definition
    folder: str
    reason: str | None = None


class ReplaceCommand(Model):
    type: Literal["replace"] = "replace"
    work_order_id: str
    step: str | None = None
    agent: str
    model: str | None = None
    reason: str | None = None


class InvalidateCommand(Model):
    type: Literal["invalidate"] = "invalidate"
    work_order_id: str
    reason: str


class EnrollCommand(Model):
    type: Literal["enroll"] = "enroll"
    name: str | None = None


Role = TypeAliasType("Role", Literal["viewer", "operator", "approver", "owner"])


class UserInviteCommand(Model):
    type: Literal["user.invite"] = "user.invite"
    name: str
    role: Role
    email: str | None = None


class UserAssignCommand(Model):
    type: Literal["user.assign"] = "user.assign"
    name: str
    role: Role | None = None
    email: str | None = None


class UserRemoveCommand(Model):
    type: Literal["user.remove"] = "user.remove"
    name: str


class UserResetCommand(Model):
    type: Literal["user.reset"] = "user.reset"
    name: str


class UserRecoveryCodeCommand(Model):
    type: Literal["user.recoveryCode"] = "user.recoveryCode"


class UserRecoverCommand(Model):
    type: Literal["user.recover"] = "user.recover"
    name: str


class PasskeyRemoveCommand(Model):
    type: Literal["passkey.remove"] = "passkey.remove"
    passkey_id: str


TokenCreateCommandKind = TypeAliasType("TokenCreateCommandKind", Literal["SERVICE", "AGENT"])


TokenCreateCommandRole = TypeAliasType("TokenCreateCommandRole", Literal["viewer", "operator"])


class TokenCreateCommand(Model):
    type: Literal["token.create"] = "token.create"
    name: str
    kind: TokenCreateCommandKind
    role: TokenCreateCommandRole
    only_work_order: str | None = None
    life_ms: int | None = None


class TokenRevokeCommand(Model):
    type: Literal["token.revoke"] = "token.revoke"
    token_id: str


class WaiveCommand(Model):
    type: Literal["waive"] = "waive"
    unconfined: bool


class GcCommand(Model):
    type: Literal["gc"] = "gc"
    older_than_ms: int


class ImportCommand(Model):
    type: Literal["import"] = "import"
    profile: Literal["finite-v1"] = "finite-v1"
    content: str
    mission_id: str | None = None
    work_order_id: str | None = None


class StopCommand(Model):
    type: Literal["stop"] = "stop"
    force: bool | None = None


class StatusQuery(Model):
    type: Literal["status"] = "status"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class WaitQuery(Model):
    type: Literal["wait"] = "wait"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class WhyQuery(Model):
    type: Literal["why"] = "why"
    work_order_id: str
    step: str | None = None


ListQueryFilter = TypeAliasType("ListQueryFilter", Literal["all", "open", "inbox", "schedules"])


class ListQuery(Model):
    type: Literal["list"] = "list"
    filter: ListQueryFilter
    search: str | None = None
    state: RunState | None = None
    cursor: str | None = None
    limit: int | None = None


class InputsQuery(Model):
    type: Literal["inputs"] = "inputs"
    work_order_id: str


class HistoryQuery(Model):
    type: Literal["history"] = "history"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class LogsQuery(Model):
    type: Literal["logs"] = "logs"
    work_order_id: str
    step: str | None = None


class DiffQuery(Model):
    type: Literal["diff"] = "diff"
    work_order_id: str
    step: str | None = None


class MaterialQuery(Model):
    type: Literal["material"] = "material"
    work_order_id: str | None = None
    material_digest: str


class PlanQuery(Model):
    type: Literal["plan"] = "plan"
    work_order_id: str


StepsQueryStatus = TypeAliasType(
    "StepsQueryStatus",
    Literal[
        "pending",
        "running",
        "waiting",
        "held",
        "succeeded",
        "failed",
        "skipped",
        "stale",
        "canceled",
    ],
)


class StepsQuery(Model):
    type: Literal["steps"] = "steps"
    work_order_id: str
    step: str | None = None
    status: StepsQueryStatus | None = None
    skip: int | None = None
    cursor: str | None = None
    limit: int | None = None


class StepQuery(Model):
    type: Literal["step"] = "step"
    work_order_id: str
    step: str


class AttemptsQuery(Model):
    type: Literal["attempts"] = "attempts"
    work_order_id: str
    step: str | None = None
    cursor: str | None = None
    limit: int | None = None


class LedgersQuery(Model):
    type: Literal["ledgers"] = "ledgers"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class SpendQuery(Model):
    type: Literal["spend"] = "spend"
    work_order_id: str


class RunsQuery(Model):
    type: Literal["runs"] = "runs"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class MilestonesQuery(Model):
    type: Literal["milestones"] = "milestones"
    work_order_id: str
    cursor: str | None = None
    limit: int | None = None


class ReceiptQuery(Model):
    type: Literal["receipt"] = "receipt"
    request_id: str


class WhoamiQuery(Model):
    type: Literal["whoami"] = "whoami"


class UsersQuery(Model):
    type: Literal["users"] = "users"
    cursor: str | None = None
    limit: int | None = None


class TokensQuery(Model):
    type: Literal["tokens"] = "tokens"
    cursor: str | None = None
    limit: int | None = None


class AuditQuery(Model):
    type: Literal["audit"] = "audit"
    cursor: str | None = None
    limit: int | None = None


class GcPreviewQuery(Model):
    type: Literal["gcPreview"] = "gcPreview"
    older_than_ms: int


class GcProgressQuery(Model):
    type: Literal["gcProgress"] = "gcProgress"


ProbeQueryAgentType = TypeAliasType("ProbeQueryAgentType", Literal["claude", "codex", "acp", "command"])


class ProbeQueryAgent(Model):
    type: ProbeQueryAgentType
    argv: list[str] | None = None
    model: str | None = None
    secrets: list[str] | None = None
    read: list[str] | None = None


class ProbeQuery(Model):
    env: dict[str, str]
    credentials: dict[str, SecretStr]
    agents: list[ProbeQueryAgent]
    thorough: bool
    type: Literal["probe"] = "probe"


class WorkflowsQuery(Model):
    type: Literal["workflows"] = "workflows"
    cwd: str


class PrepareQuery(Model):
    type: Literal["prepare"] = "prepare"
    cwd: str
    file: str | None = None
    document: dict[str, Any] | None = None
    inputs: dict[str, Any] | None = None


StepStoredFormat = TypeAliasType("StepStoredFormat", Literal["text", "json"])


class StepStored(Model):
    digest: str
    size: int
    format: StepStoredFormat


class Artifact(Model):
    name: str
    digest: str
    size: int


class StepHandoff(Model):
    handoff_id: str
    revision: int


class Handoff(Model):
    step: str
    handoff_id: str
    revision: int


class StepView(Model):
    path: str
    kind: str
    status: StepsQueryStatus
    attempts: int
    output: Any
    stored: StepStored | None = None
    exit_code: int | None = None
    error: StepError | None = None
    cost: str
    started_at: int | None = None
    ended_at: int | None = None
    activity: str | None = None
    operation_id: str | None = None
    artifacts: list[Artifact] | None = None
    summary: str | None = None
    handoff: StepHandoff | None = None
    consumed: list[Handoff] | None = None
    branch: str | None = None
    item: Any | None = None
    child_work_order_id: str | None = None
    reused_from: str | None = None
    plan_revision: int | None = None


class Status(Model):
    work_order_id: str
    parent_work_order_id: str | None = None
    name: str
    started_by: str
    state: WorkOrderState
    disposition: WorkOrderDisposition | None
    contract: WorkOrderContract
    run: WorkOrderRun
    settled: bool
    gates: list[GateView]
    holds: list[HoldView]
    usage: WorkOrderUsage
    output: Any
    source: str
    workspace: WorkOrderWorkspace | None = None
    confined: bool
    credentials: list[str]
    acceptance: WorkOrderAcceptance | None = None
    cancellation: WorkOrderCancellation | None = None
    schedule: WorkOrderSchedule | None = None
    imported: WorkOrderImported | None = None
    created_at: int
    closed_at: int | None = None
    revision: str | None = None
    archived_at: int | None = None
    steps: list[StepView]
    next_cursor: str | None = None


class ExplanationReason(Model):
    text: str
    commands: list[str]


class Explanation(Model):
    reasons: list[ExplanationReason]


class ListResult(Model):
    work_orders: list[WorkOrderView]
    next_cursor: str | None = None


class InputsResult(Model):
    values: dict[str, Any]
    schemas: dict[str, Any]


class HistoryEntry(Model):
    cursor: str
    at: int
    type: str
    step: str | None = None
    text: str
    event: dict[str, Any]


class HistoryResult(Model):
    entries: list[HistoryEntry]
    next_cursor: str | None = None


class LogView(Model):
    attempt_id: str
    step: str
    started_at: int
    size: int


class LogsResult(Model):
    logs: list[LogView]


class PlanResult(Model):
    steps: list[PlanStep]


class MembersTally(Model):
    status: StepsQueryStatus
    count: int


class Members(Model):
    opened: int
    expected: int | None = None
    tally: list[MembersTally]


class StepLine(Model):
    path: str
    kind: str
    status: StepsQueryStatus
    attempts: int
    cost: str
    started_at: int | None = None
    ended_at: int | None = None
    activity: str | None = None
    child_work_order_id: str | None = None
    label: str | None = None
    members: Members | None = None


class StepsResult(Model):
    steps: list[StepLine]
    total: int
    next_cursor: str | None = None


class StepResult(Model):
    step: StepView | None = None
    paused: bool
    members: Members | None = None


AttemptResult = TypeAliasType(
    "AttemptResult",
    Literal["running", "succeeded", "failed", "interrupted", "stopped", "unstarted"],
)


AttemptEffect = TypeAliasType("AttemptEffect", Literal["unknown", "applied", "not-applied"])


class AttemptView(Model):
    attempt_id: str
    step: str
    run_id: str
    segment_id: str
    operation_id: str
    check: bool
    started_at: int
    ended_at: int | None = None
    result: AttemptResult
    effect: AttemptEffect | None = None
    exit_code: int | None = None
    message: str | None = None
    cost: str
    tokens: str
    log_size: int


class AttemptsResult(Model):
    attempts: list[AttemptView]
    total: int
    next_cursor: str | None = None


LedgerScope = TypeAliasType("LedgerScope", Literal["workOrder", "run", "step", "operation"])


LedgerMeterDimension = TypeAliasType(
    "LedgerMeterDimension",
    Literal["cost", "tokens", "attempts", "active", "elapsed", "reserve"],
)


class LedgerMeter(Model):
    spent: str
    reserved: str
    limit: str
    dimension: LedgerMeterDimension


class LedgerView(Model):
    scope: LedgerScope
    work_order_id: str
    step: str | None = None
    path: str | None = None
    ended: bool
    meters: list[LedgerMeter]


class LedgersResult(Model):
    ledgers: list[LedgerView]
    total: int
    next_cursor: str | None = None


class SpendPoint(Model):
    at: int
    spent: str
    reserved: str


class SpendResult(Model):
    points: list[SpendPoint]


class RunSegment(Model):
    segment_id: str
    started_at: int


class RunView(Model):
    run_id: str
    state: RunState
    error: StepError | None = None
    revision: int
    started_at: int
    ended_at: int | None = None
    cost: str
    attempts: str
    segments: list[RunSegment]


class RunsResult(Model):
    runs: list[RunView]
    next_cursor: str | None = None


class MilestonesResult(Model):
    entries: list[HistoryEntry]
    next_cursor: str | None = None


class ReceiptResult(Model):
    result: CommandResult | None = None


PrincipalKind = TypeAliasType("PrincipalKind", Literal["HUMAN", "SERVICE", "AGENT"])


class Principal(Model):
    kind: PrincipalKind
    name: str
    role: Role
    token_id: str | None = None
    only_work_order: str | None = None
    expires_at: int | None = None


VerificationMethod = TypeAliasType("VerificationMethod", Literal["passphrase", "passkey", "oidc"])


class WhoamiResult(Model):
    principal: Principal
    enrolled: bool
    user: str | None = None
    methods: list[VerificationMethod]


class UserPasskey(Model):
    passkey_id: str
    site: str
    created_at: int


class UserView(Model):
    name: str
    role: Role
    email: str | None = None
    methods: list[VerificationMethod]
    passkeys: list[UserPasskey]
    invited_until: int | None = None
    has_recovery_code: bool
    recovery_from: int | None = None
    created_at: int


class UsersResult(Model):
    users: list[UserView]
    next_cursor: str | None = None


class TokenView(Model):
    kind: PrincipalKind
    name: str
    role: Role
    token_id: str
    only_work_order: str | None = None
    expires_at: int
    issued_by: str
    created_at: int


class TokensResult(Model):
    tokens: list[TokenView]
    next_cursor: str | None = None


class AuditEntry(Model):
    at: int
    by: str
    action: str
    text: str
    method: VerificationMethod | None = None
    material_digest: str | None = None


class AuditResult(Model):
    entries: list[AuditEntry]
    next_cursor: str | None = None


GcProgressResultProgressPhase = TypeAliasType(
    "GcProgressResultProgressPhase",
    Literal[
        "waiting",
        "reading",
        "archiving",
        "folders",
        "workspaces",
        "references",
        "artifacts",
    ],
)


class GcProgressResultProgress(Model):
    phase: GcProgressResultProgressPhase
    done: int
    total: int


class GcProgressResult(Model):
    progress: GcProgressResultProgress | None = None


class Finding(Model):
    ok: bool
    detail: str


class ProbeResultAgent(Model):
    name: str
    program: Finding
    login: Finding


class ProbeResult(Model):
    agents: list[ProbeResultAgent]
    sandbox: Finding | None = None
    git: Finding | None = None
    owner: str | None = None
    unconfined_by: str | None = None
    secrets: dict[str, Finding]


class WorkflowsResultWorkflow(Model):
    name: str
    shipped: bool


class WorkflowsResult(Model):
    workflows: list[WorkflowsResultWorkflow]


class PrepareResult(Model):
    definition: Definition
    origin: Origin
    name: str
    description: str | None = None
    inputs: dict[str, Any]
    credentials: list[str]


Command = (
    StartCommand
    | ScheduleCommand
    | RerunCommand
    | PauseCommand
    | ResumeCommand
    | CancelCommand
    | UnscheduleCommand
    | RetryCommand
    | SignalCommand
    | ApproveCommand
    | RejectCommand
    | AnswerCommand
    | LimitCommand
    | ReconcileCommand
    | ChangeCommand
    | ProposeCommand
    | ReplaceCommand
    | InvalidateCommand
    | EnrollCommand
    | UserInviteCommand
    | UserAssignCommand
    | UserRemoveCommand
    | UserResetCommand
    | UserRecoveryCodeCommand
    | UserRecoverCommand
    | PasskeyRemoveCommand
    | TokenCreateCommand
    | TokenRevokeCommand
    | WaiveCommand
    | GcCommand
    | ImportCommand
    | StopCommand
)
Query = (
    StatusQuery
    | WaitQuery
    | WhyQuery
    | ListQuery
    | InputsQuery
    | HistoryQuery
    | LogsQuery
    | DiffQuery
    | MaterialQuery
    | PlanQuery
    | StepsQuery
    | StepQuery
    | AttemptsQuery
    | LedgersQuery
    | SpendQuery
    | RunsQuery
    | MilestonesQuery
    | ReceiptQuery
    | WhoamiQuery
    | UsersQuery
    | TokensQuery
    | AuditQuery
    | GcPreviewQuery
    | GcProgressQuery
    | ProbeQuery
    | WorkflowsQuery
    | PrepareQuery
)
PagedQuery = (
    StatusQuery
    | WaitQuery
    | ListQuery
    | HistoryQuery
    | StepsQuery
    | AttemptsQuery
    | LedgersQuery
    | RunsQuery
    | MilestonesQuery
    | UsersQuery
    | TokensQuery
    | AuditQuery
)
