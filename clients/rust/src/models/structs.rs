// Generated from openapi.json by scripts/client-models.ts. Do not edit.

pub mod error {
    pub struct ConversionError(::std::borrow::Cow<'static, str>);
    impl ::std::error::Error for ConversionError {}
    impl ::std::fmt::Display for ConversionError {
        fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> Result<(), ::std::fmt::Error> {
            ::std::fmt::Display::fmt(&self.0, f)
        }
    }
    impl ::std::fmt::Debug for ConversionError {
        fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> Result<(), ::std::fmt::Error> {
            ::std::fmt::Debug::fmt(&self.0, f)
        }
    }
    impl From<&'static str> for ConversionError {
        fn from(value: &'static str) -> Self {
            Self(value.into())
        }
    }
    impl From<String> for ConversionError {
        fn from(value: String) -> Self {
            Self(value.into())
        }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Activity {
    pub step: String,
    pub text: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct AnswerCommand {
    pub step: String,
    pub value: Value,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ApproveCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Artifact {
    pub digest: String,
    pub name: String,
    pub size: i64,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum AttemptEffect {
    #[serde(rename = "unknown")]
    Unknown,
    #[serde(rename = "applied")]
    Applied,
    #[serde(rename = "not-applied")]
    NotApplied,
}
impl ::std::fmt::Display for AttemptEffect {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Unknown => f.write_str("unknown"),
            Self::Applied => f.write_str("applied"),
            Self::NotApplied => f.write_str("not-applied"),
        }
    }
}
impl ::std::str::FromStr for AttemptEffect {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "unknown" => Ok(Self::Unknown),
            "applied" => Ok(Self::Applied),
            "not-applied" => Ok(Self::NotApplied),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for AttemptEffect {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for AttemptEffect {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for AttemptEffect {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum AttemptResult {
    #[serde(rename = "running")]
    Running,
    #[serde(rename = "succeeded")]
    Succeeded,
    #[serde(rename = "failed")]
    Failed,
    #[serde(rename = "interrupted")]
    Interrupted,
    #[serde(rename = "stopped")]
    Stopped,
    #[serde(rename = "unstarted")]
    Unstarted,
}
impl ::std::fmt::Display for AttemptResult {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Running => f.write_str("running"),
            Self::Succeeded => f.write_str("succeeded"),
            Self::Failed => f.write_str("failed"),
            Self::Interrupted => f.write_str("interrupted"),
            Self::Stopped => f.write_str("stopped"),
            Self::Unstarted => f.write_str("unstarted"),
        }
    }
}
impl ::std::str::FromStr for AttemptResult {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "running" => Ok(Self::Running),
            "succeeded" => Ok(Self::Succeeded),
            "failed" => Ok(Self::Failed),
            "interrupted" => Ok(Self::Interrupted),
            "stopped" => Ok(Self::Stopped),
            "unstarted" => Ok(Self::Unstarted),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for AttemptResult {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for AttemptResult {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for AttemptResult {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct AttemptView {
    #[serde(rename = "attemptId")]
    pub attempt_id: String,
    pub check: bool,
    pub cost: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<AttemptEffect>,
    #[serde(rename = "endedAt", default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
    #[serde(rename = "exitCode", default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(rename = "logSize")]
    pub log_size: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(rename = "operationId")]
    pub operation_id: String,
    pub result: AttemptResult,
    #[serde(rename = "runId")]
    pub run_id: String,
    #[serde(rename = "segmentId")]
    pub segment_id: String,
    #[serde(rename = "startedAt")]
    pub started_at: i64,
    pub step: String,
    pub tokens: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct AttemptsQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct AttemptsResult {
    pub attempts: Vec<AttemptView>,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub total: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct AuditEntry {
    pub action: String,
    pub at: i64,
    pub by: String,
    #[serde(rename = "materialDigest", default, skip_serializing_if = "Option::is_none")]
    pub material_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<VerificationMethod>,
    pub text: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct AuditQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
}
impl Default for AuditQuery {
    fn default() -> Self {
        Self { cursor: Default::default(), limit: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct AuditResult {
    pub entries: Vec<AuditEntry>,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct CancelCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Capabilities {
    pub features: Vec<String>,
    pub protocol: String,
    #[serde(rename = "schemaVersion")]
    pub schema_version: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Challenge {
    #[serde(rename = "challengeId")]
    pub challenge_id: String,
    pub enrolled: bool,
    #[serde(rename = "expiresAt")]
    pub expires_at: i64,
    pub material: Material,
    #[serde(rename = "materialDigest")]
    pub material_digest: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ChangeCommand {
    pub definition: Definition,
    pub folder: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Vec<String>>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ChangeGraph {
    pub affected: Vec<String>,
    pub after: Vec<PlanStep>,
    pub before: Vec<PlanStep>,
    pub modified: Vec<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct CommandResult {
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reclaimed: Option<GcPreviewResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<Secret>,
    #[serde(rename = "tokenId", default, skip_serializing_if = "Option::is_none")]
    pub token_id: Option<String>,
    #[serde(rename = "workOrderId", default, skip_serializing_if = "Option::is_none")]
    pub work_order_id: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Definition {
    pub entry: String,
    pub files: IndexMap<String, String>,
    pub workflows: Map<String, Value>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct DiffQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct DiffView {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub commit: String,
    pub diff: String,
    pub tree: String,
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct EnrollCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
impl Default for EnrollCommand {
    fn default() -> Self {
        Self { name: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ErrorBody {
    pub error: ErrorBodyError,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ErrorBodyError {
    pub code: ErrorCode,
    pub message: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum ErrorCode {
    #[serde(rename = "BAD_REQUEST")]
    BadRequest,
    #[serde(rename = "INVALID_WORKFLOW")]
    InvalidWorkflow,
    #[serde(rename = "INVALID_INPUT")]
    InvalidInput,
    #[serde(rename = "INVALID_CONFIG")]
    InvalidConfig,
    #[serde(rename = "UNSUPPORTED")]
    Unsupported,
    #[serde(rename = "UNAUTHENTICATED")]
    Unauthenticated,
    #[serde(rename = "VERIFICATION_FAILED")]
    VerificationFailed,
    #[serde(rename = "FORBIDDEN")]
    Forbidden,
    #[serde(rename = "WRONG_ORIGIN")]
    WrongOrigin,
    #[serde(rename = "HUMAN_REQUIRED")]
    HumanRequired,
    #[serde(rename = "NOT_ENROLLED")]
    NotEnrolled,
    #[serde(rename = "NOT_FOR_STEPS")]
    NotForSteps,
    #[serde(rename = "NOT_AN_APPROVER")]
    NotAnApprover,
    #[serde(rename = "NOT_FOUND")]
    NotFound,
    #[serde(rename = "SLOW_READER")]
    SlowReader,
    #[serde(rename = "NO_REPOSITORY")]
    NoRepository,
    #[serde(rename = "WRONG_STATE")]
    WrongState,
    #[serde(rename = "ALREADY_DECIDED")]
    AlreadyDecided,
    #[serde(rename = "STALE_MATERIAL")]
    StaleMaterial,
    #[serde(rename = "STALE_REVISION")]
    StaleRevision,
    #[serde(rename = "CHALLENGE_INVALID")]
    ChallengeInvalid,
    #[serde(rename = "REPEAT_UNCONFIRMED")]
    RepeatUnconfirmed,
    #[serde(rename = "LIMIT_TOO_LOW")]
    LimitTooLow,
    #[serde(rename = "CONTRACT_CHANGED")]
    ContractChanged,
    #[serde(rename = "STALE_PROPOSAL")]
    StaleProposal,
    #[serde(rename = "AGENT_UNAVAILABLE")]
    AgentUnavailable,
    #[serde(rename = "REQUEST_CONFLICT")]
    RequestConflict,
    #[serde(rename = "ALREADY_RUNNING")]
    AlreadyRunning,
    #[serde(rename = "TOO_LARGE")]
    TooLarge,
    #[serde(rename = "THROTTLED")]
    Throttled,
    #[serde(rename = "INTERNAL")]
    Internal,
    #[serde(rename = "UNAVAILABLE")]
    Unavailable,
}
impl ::std::fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::BadRequest => f.write_str("BAD_REQUEST"),
            Self::InvalidWorkflow => f.write_str("INVALID_WORKFLOW"),
            Self::InvalidInput => f.write_str("INVALID_INPUT"),
            Self::InvalidConfig => f.write_str("INVALID_CONFIG"),
            Self::Unsupported => f.write_str("UNSUPPORTED"),
            Self::Unauthenticated => f.write_str("UNAUTHENTICATED"),
            Self::VerificationFailed => f.write_str("VERIFICATION_FAILED"),
            Self::Forbidden => f.write_str("FORBIDDEN"),
            Self::WrongOrigin => f.write_str("WRONG_ORIGIN"),
            Self::HumanRequired => f.write_str("HUMAN_REQUIRED"),
            Self::NotEnrolled => f.write_str("NOT_ENROLLED"),
            Self::NotForSteps => f.write_str("NOT_FOR_STEPS"),
            Self::NotAnApprover => f.write_str("NOT_AN_APPROVER"),
            Self::NotFound => f.write_str("NOT_FOUND"),
            Self::SlowReader => f.write_str("SLOW_READER"),
            Self::NoRepository => f.write_str("NO_REPOSITORY"),
            Self::WrongState => f.write_str("WRONG_STATE"),
            Self::AlreadyDecided => f.write_str("ALREADY_DECIDED"),
            Self::StaleMaterial => f.write_str("STALE_MATERIAL"),
            Self::StaleRevision => f.write_str("STALE_REVISION"),
            Self::ChallengeInvalid => f.write_str("CHALLENGE_INVALID"),
            Self::RepeatUnconfirmed => f.write_str("REPEAT_UNCONFIRMED"),
            Self::LimitTooLow => f.write_str("LIMIT_TOO_LOW"),
            Self::ContractChanged => f.write_str("CONTRACT_CHANGED"),
            Self::StaleProposal => f.write_str("STALE_PROPOSAL"),
            Self::AgentUnavailable => f.write_str("AGENT_UNAVAILABLE"),
            Self::RequestConflict => f.write_str("REQUEST_CONFLICT"),
            Self::AlreadyRunning => f.write_str("ALREADY_RUNNING"),
            Self::TooLarge => f.write_str("TOO_LARGE"),
            Self::Throttled => f.write_str("THROTTLED"),
            Self::Internal => f.write_str("INTERNAL"),
            Self::Unavailable => f.write_str("UNAVAILABLE"),
        }
    }
}
impl ::std::str::FromStr for ErrorCode {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "BAD_REQUEST" => Ok(Self::BadRequest),
            "INVALID_WORKFLOW" => Ok(Self::InvalidWorkflow),
            "INVALID_INPUT" => Ok(Self::InvalidInput),
            "INVALID_CONFIG" => Ok(Self::InvalidConfig),
            "UNSUPPORTED" => Ok(Self::Unsupported),
            "UNAUTHENTICATED" => Ok(Self::Unauthenticated),
            "VERIFICATION_FAILED" => Ok(Self::VerificationFailed),
            "FORBIDDEN" => Ok(Self::Forbidden),
            "WRONG_ORIGIN" => Ok(Self::WrongOrigin),
            "HUMAN_REQUIRED" => Ok(Self::HumanRequired),
            "NOT_ENROLLED" => Ok(Self::NotEnrolled),
            "NOT_FOR_STEPS" => Ok(Self::NotForSteps),
            "NOT_AN_APPROVER" => Ok(Self::NotAnApprover),
            "NOT_FOUND" => Ok(Self::NotFound),
            "SLOW_READER" => Ok(Self::SlowReader),
            "NO_REPOSITORY" => Ok(Self::NoRepository),
            "WRONG_STATE" => Ok(Self::WrongState),
            "ALREADY_DECIDED" => Ok(Self::AlreadyDecided),
            "STALE_MATERIAL" => Ok(Self::StaleMaterial),
            "STALE_REVISION" => Ok(Self::StaleRevision),
            "CHALLENGE_INVALID" => Ok(Self::ChallengeInvalid),
            "REPEAT_UNCONFIRMED" => Ok(Self::RepeatUnconfirmed),
            "LIMIT_TOO_LOW" => Ok(Self::LimitTooLow),
            "CONTRACT_CHANGED" => Ok(Self::ContractChanged),
            "STALE_PROPOSAL" => Ok(Self::StaleProposal),
            "AGENT_UNAVAILABLE" => Ok(Self::AgentUnavailable),
            "REQUEST_CONFLICT" => Ok(Self::RequestConflict),
            "ALREADY_RUNNING" => Ok(Self::AlreadyRunning),
            "TOO_LARGE" => Ok(Self::TooLarge),
            "THROTTLED" => Ok(Self::Throttled),
            "INTERNAL" => Ok(Self::Internal),
            "UNAVAILABLE" => Ok(Self::Unavailable),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for ErrorCode {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for ErrorCode {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for ErrorCode {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    pub reasons: Vec<ExplanationReason>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ExplanationReason {
    pub commands: Vec<String>,
    pub text: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Finding {
    pub detail: String,
    pub ok: bool,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum GateKind {
    #[serde(rename = "approve")]
    Approve,
    #[serde(rename = "accept")]
    Accept,
    #[serde(rename = "ask")]
    Ask,
    #[serde(rename = "change")]
    Change,
    #[serde(rename = "contract")]
    Contract,
}
impl ::std::fmt::Display for GateKind {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Approve => f.write_str("approve"),
            Self::Accept => f.write_str("accept"),
            Self::Ask => f.write_str("ask"),
            Self::Change => f.write_str("change"),
            Self::Contract => f.write_str("contract"),
        }
    }
}
impl ::std::str::FromStr for GateKind {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "approve" => Ok(Self::Approve),
            "accept" => Ok(Self::Accept),
            "ask" => Ok(Self::Ask),
            "change" => Ok(Self::Change),
            "contract" => Ok(Self::Contract),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for GateKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for GateKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for GateKind {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct GateView {
    pub commands: Vec<String>,
    pub kind: GateKind,
    pub since: i64,
    pub step: String,
    pub text: String,
    #[serde(rename = "waitId")]
    pub wait_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcCommand {
    #[serde(rename = "olderThanMs")]
    pub older_than_ms: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewQuery {
    #[serde(rename = "olderThanMs")]
    pub older_than_ms: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResult {
    pub archived: GcPreviewResultArchived,
    pub artifacts: GcPreviewResultArtifacts,
    pub kept: GcPreviewResultKept,
    pub logs: GcPreviewResultLogs,
    #[serde(rename = "runFolders")]
    pub run_folders: GcPreviewResultRunFolders,
    pub workspaces: GcPreviewResultWorkspaces,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultArchived {
    pub count: i64,
    pub ids: Vec<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultArtifacts {
    pub bytes: i64,
    pub count: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultKept {
    pub count: i64,
    pub reasons: Vec<GcPreviewResultKeptReason>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultKeptReason {
    pub what: String,
    pub why: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultLogs {
    pub bytes: i64,
    pub count: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultRunFolders {
    pub bytes: i64,
    pub count: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct GcPreviewResultWorkspaces {
    pub bytes: i64,
    pub count: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct GcProgressQuery {}
impl Default for GcProgressQuery {
    fn default() -> Self {
        Self {}
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct GcProgressResult {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<GcProgressResultProgress>,
}
impl Default for GcProgressResult {
    fn default() -> Self {
        Self { progress: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct GcProgressResultProgress {
    pub done: i64,
    pub phase: GcProgressResultProgressPhase,
    pub total: i64,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum GcProgressResultProgressPhase {
    #[serde(rename = "waiting")]
    Waiting,
    #[serde(rename = "reading")]
    Reading,
    #[serde(rename = "archiving")]
    Archiving,
    #[serde(rename = "folders")]
    Folders,
    #[serde(rename = "workspaces")]
    Workspaces,
    #[serde(rename = "references")]
    References,
    #[serde(rename = "artifacts")]
    Artifacts,
}
impl ::std::fmt::Display for GcProgressResultProgressPhase {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Waiting => f.write_str("waiting"),
            Self::Reading => f.write_str("reading"),
            Self::Archiving => f.write_str("archiving"),
            Self::Folders => f.write_str("folders"),
            Self::Workspaces => f.write_str("workspaces"),
            Self::References => f.write_str("references"),
            Self::Artifacts => f.write_str("artifacts"),
        }
    }
}
impl ::std::str::FromStr for GcProgressResultProgressPhase {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "waiting" => Ok(Self::Waiting),
            "reading" => Ok(Self::Reading),
            "archiving" => Ok(Self::Archiving),
            "folders" => Ok(Self::Folders),
            "workspaces" => Ok(Self::Workspaces),
            "references" => Ok(Self::References),
            "artifacts" => Ok(Self::Artifacts),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for GcProgressResultProgressPhase {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for GcProgressResultProgressPhase {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for GcProgressResultProgressPhase {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Handoff {
    #[serde(rename = "handoffId")]
    pub handoff_id: String,
    pub revision: i64,
    pub step: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct HistoryEntry {
    pub at: i64,
    pub cursor: String,
    pub event: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub text: String,
    #[serde(rename = "type")]
    pub type_: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct HistoryQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct HistoryResult {
    pub entries: Vec<HistoryEntry>,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct HoldEvidence {
    pub log: String,
    pub verdict: HoldEvidenceVerdict,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum HoldEvidenceVerdict {
    #[serde(rename = "applied")]
    Applied,
    #[serde(rename = "not-applied")]
    NotApplied,
    #[serde(rename = "unknown")]
    Unknown,
}
impl ::std::fmt::Display for HoldEvidenceVerdict {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Applied => f.write_str("applied"),
            Self::NotApplied => f.write_str("not-applied"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}
impl ::std::str::FromStr for HoldEvidenceVerdict {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "applied" => Ok(Self::Applied),
            "not-applied" => Ok(Self::NotApplied),
            "unknown" => Ok(Self::Unknown),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for HoldEvidenceVerdict {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for HoldEvidenceVerdict {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for HoldEvidenceVerdict {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct HoldLimit {
    pub dimension: String,
    pub revision: i64,
    pub scope: HoldLimitScope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum HoldLimitScope {
    #[serde(rename = "workOrder")]
    WorkOrder,
    #[serde(rename = "run")]
    Run,
    #[serde(rename = "step")]
    Step,
}
impl ::std::fmt::Display for HoldLimitScope {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::WorkOrder => f.write_str("workOrder"),
            Self::Run => f.write_str("run"),
            Self::Step => f.write_str("step"),
        }
    }
}
impl ::std::str::FromStr for HoldLimitScope {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "workOrder" => Ok(Self::WorkOrder),
            "run" => Ok(Self::Run),
            "step" => Ok(Self::Step),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for HoldLimitScope {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for HoldLimitScope {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for HoldLimitScope {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum HoldReason {
    #[serde(rename = "UNKNOWN_EFFECT")]
    UnknownEffect,
    #[serde(rename = "LIMIT")]
    Limit,
    #[serde(rename = "STEP_FAILED")]
    StepFailed,
    #[serde(rename = "LOOP_EXHAUSTED")]
    LoopExhausted,
    #[serde(rename = "ACCEPTANCE_FAILED")]
    AcceptanceFailed,
    #[serde(rename = "RESTART")]
    Restart,
    #[serde(rename = "CREDENTIAL_REQUIRED")]
    CredentialRequired,
    #[serde(rename = "SANDBOX_UNAVAILABLE")]
    SandboxUnavailable,
    #[serde(rename = "WORKSPACE_MISSING")]
    WorkspaceMissing,
    #[serde(rename = "ARTIFACT_MISMATCH")]
    ArtifactMismatch,
    #[serde(rename = "CLOCK_UNCERTAIN")]
    ClockUncertain,
    #[serde(rename = "RESTORED")]
    Restored,
}
impl ::std::fmt::Display for HoldReason {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::UnknownEffect => f.write_str("UNKNOWN_EFFECT"),
            Self::Limit => f.write_str("LIMIT"),
            Self::StepFailed => f.write_str("STEP_FAILED"),
            Self::LoopExhausted => f.write_str("LOOP_EXHAUSTED"),
            Self::AcceptanceFailed => f.write_str("ACCEPTANCE_FAILED"),
            Self::Restart => f.write_str("RESTART"),
            Self::CredentialRequired => f.write_str("CREDENTIAL_REQUIRED"),
            Self::SandboxUnavailable => f.write_str("SANDBOX_UNAVAILABLE"),
            Self::WorkspaceMissing => f.write_str("WORKSPACE_MISSING"),
            Self::ArtifactMismatch => f.write_str("ARTIFACT_MISMATCH"),
            Self::ClockUncertain => f.write_str("CLOCK_UNCERTAIN"),
            Self::Restored => f.write_str("RESTORED"),
        }
    }
}
impl ::std::str::FromStr for HoldReason {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "UNKNOWN_EFFECT" => Ok(Self::UnknownEffect),
            "LIMIT" => Ok(Self::Limit),
            "STEP_FAILED" => Ok(Self::StepFailed),
            "LOOP_EXHAUSTED" => Ok(Self::LoopExhausted),
            "ACCEPTANCE_FAILED" => Ok(Self::AcceptanceFailed),
            "RESTART" => Ok(Self::Restart),
            "CREDENTIAL_REQUIRED" => Ok(Self::CredentialRequired),
            "SANDBOX_UNAVAILABLE" => Ok(Self::SandboxUnavailable),
            "WORKSPACE_MISSING" => Ok(Self::WorkspaceMissing),
            "ARTIFACT_MISMATCH" => Ok(Self::ArtifactMismatch),
            "CLOCK_UNCERTAIN" => Ok(Self::ClockUncertain),
            "RESTORED" => Ok(Self::Restored),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for HoldReason {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for HoldReason {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for HoldReason {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct HoldView {
    pub commands: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<HoldEvidence>,
    #[serde(rename = "holdId")]
    pub hold_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<HoldLimit>,
    pub message: String,
    pub reason: HoldReason,
    pub since: i64,
    pub step: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ImportCommand {
    pub content: String,
    #[serde(rename = "missionId", default, skip_serializing_if = "Option::is_none")]
    pub mission_id: Option<String>,
    pub profile: String,
    #[serde(rename = "workOrderId", default, skip_serializing_if = "Option::is_none")]
    pub work_order_id: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct InputsQuery {
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct InputsResult {
    pub schemas: Map<String, Value>,
    pub values: Map<String, Value>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct InvalidateCommand {
    pub reason: String,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct LedgerMeter {
    pub dimension: LedgerMeterDimension,
    pub limit: String,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum LedgerMeterDimension {
    #[serde(rename = "cost")]
    Cost,
    #[serde(rename = "tokens")]
    Tokens,
    #[serde(rename = "attempts")]
    Attempts,
    #[serde(rename = "active")]
    Active,
    #[serde(rename = "elapsed")]
    Elapsed,
    #[serde(rename = "reserve")]
    Reserve,
}
impl ::std::fmt::Display for LedgerMeterDimension {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Cost => f.write_str("cost"),
            Self::Tokens => f.write_str("tokens"),
            Self::Attempts => f.write_str("attempts"),
            Self::Active => f.write_str("active"),
            Self::Elapsed => f.write_str("elapsed"),
            Self::Reserve => f.write_str("reserve"),
        }
    }
}
impl ::std::str::FromStr for LedgerMeterDimension {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "cost" => Ok(Self::Cost),
            "tokens" => Ok(Self::Tokens),
            "attempts" => Ok(Self::Attempts),
            "active" => Ok(Self::Active),
            "elapsed" => Ok(Self::Elapsed),
            "reserve" => Ok(Self::Reserve),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for LedgerMeterDimension {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for LedgerMeterDimension {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for LedgerMeterDimension {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum LedgerScope {
    #[serde(rename = "workOrder")]
    WorkOrder,
    #[serde(rename = "run")]
    Run,
    #[serde(rename = "step")]
    Step,
    #[serde(rename = "operation")]
    Operation,
}
impl ::std::fmt::Display for LedgerScope {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::WorkOrder => f.write_str("workOrder"),
            Self::Run => f.write_str("run"),
            Self::Step => f.write_str("step"),
            Self::Operation => f.write_str("operation"),
        }
    }
}
impl ::std::str::FromStr for LedgerScope {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "workOrder" => Ok(Self::WorkOrder),
            "run" => Ok(Self::Run),
            "step" => Ok(Self::Step),
            "operation" => Ok(Self::Operation),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for LedgerScope {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for LedgerScope {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for LedgerScope {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct LedgerView {
    pub ended: bool,
    pub meters: Vec<LedgerMeter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub scope: LedgerScope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LedgersQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LedgersResult {
    pub ledgers: Vec<LedgerView>,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub total: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LimitCommand {
    pub limits: Limits,
    #[serde(rename = "perRun", default, skip_serializing_if = "Option::is_none")]
    pub per_run: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct Limits {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub active: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempts: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elapsed: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reserve: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<String>,
}
impl Default for Limits {
    fn default() -> Self {
        Self {
            active: Default::default(),
            attempts: Default::default(),
            cost: Default::default(),
            elapsed: Default::default(),
            reserve: Default::default(),
            tokens: Default::default(),
        }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ListQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    pub filter: ListQueryFilter,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<RunState>,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum ListQueryFilter {
    #[serde(rename = "all")]
    All,
    #[serde(rename = "open")]
    Open,
    #[serde(rename = "inbox")]
    Inbox,
    #[serde(rename = "schedules")]
    Schedules,
}
impl ::std::fmt::Display for ListQueryFilter {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::All => f.write_str("all"),
            Self::Open => f.write_str("open"),
            Self::Inbox => f.write_str("inbox"),
            Self::Schedules => f.write_str("schedules"),
        }
    }
}
impl ::std::str::FromStr for ListQueryFilter {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "all" => Ok(Self::All),
            "open" => Ok(Self::Open),
            "inbox" => Ok(Self::Inbox),
            "schedules" => Ok(Self::Schedules),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for ListQueryFilter {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for ListQueryFilter {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for ListQueryFilter {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ListResult {
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    #[serde(rename = "workOrders")]
    pub work_orders: Vec<WorkOrderView>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LogView {
    #[serde(rename = "attemptId")]
    pub attempt_id: String,
    pub size: i64,
    #[serde(rename = "startedAt")]
    pub started_at: i64,
    pub step: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LogsQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct LogsResult {
    pub logs: Vec<LogView>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Material {
    pub diffs: Vec<DiffView>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graph: Option<ChangeGraph>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<Section>>,
    pub repeats: Vec<String>,
    #[serde(rename = "repeatsIfApproved", default, skip_serializing_if = "Option::is_none")]
    pub repeats_if_approved: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub schema: Option<Value>,
    pub sections: Vec<Section>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub subject: String,
    pub title: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct MaterialQuery {
    #[serde(rename = "materialDigest")]
    pub material_digest: String,
    #[serde(rename = "workOrderId", default, skip_serializing_if = "Option::is_none")]
    pub work_order_id: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Members {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<i64>,
    pub opened: i64,
    pub tally: Vec<MembersTally>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct MembersTally {
    pub count: i64,
    pub status: StepsQueryStatus,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct MilestonesQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct MilestonesResult {
    pub entries: Vec<HistoryEntry>,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<IndexMap<String, String>>,
    pub folder: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PasskeyAnswer {
    pub attempt: String,
    pub response: Map<String, Value>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PasskeyRemoveCommand {
    #[serde(rename = "passkeyId")]
    pub passkey_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PauseCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PlanQuery {
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PlanResult {
    pub steps: Vec<PlanStep>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PlanStep {
    pub kind: String,
    pub needs: Vec<String>,
    pub path: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PrepareQuery {
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Map<String, Value>>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct PrepareResult {
    pub credentials: Vec<String>,
    pub definition: Definition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub inputs: Map<String, Value>,
    pub name: String,
    pub origin: Origin,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct Principal {
    #[serde(rename = "expiresAt", default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<i64>,
    pub kind: PrincipalKind,
    pub name: String,
    #[serde(rename = "onlyWorkOrder", default, skip_serializing_if = "Option::is_none")]
    pub only_work_order: Option<String>,
    pub role: Role,
    #[serde(rename = "tokenId", default, skip_serializing_if = "Option::is_none")]
    pub token_id: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum PrincipalKind {
    #[serde(rename = "HUMAN")]
    Human,
    #[serde(rename = "SERVICE")]
    Service,
    #[serde(rename = "AGENT")]
    Agent,
}
impl ::std::fmt::Display for PrincipalKind {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Human => f.write_str("HUMAN"),
            Self::Service => f.write_str("SERVICE"),
            Self::Agent => f.write_str("AGENT"),
        }
    }
}
impl ::std::str::FromStr for PrincipalKind {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "HUMAN" => Ok(Self::Human),
            "SERVICE" => Ok(Self::Service),
            "AGENT" => Ok(Self::Agent),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for PrincipalKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for PrincipalKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for PrincipalKind {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ProbeQuery {
    pub agents: Vec<ProbeQueryAgent>,
    pub credentials: IndexMap<String, Secret>,
    pub env: IndexMap<String, String>,
    pub thorough: bool,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ProbeQueryAgent {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub argv: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Vec<String>>,
    #[serde(rename = "type")]
    pub type_: ProbeQueryAgentType,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum ProbeQueryAgentType {
    #[serde(rename = "claude")]
    Claude,
    #[serde(rename = "codex")]
    Codex,
    #[serde(rename = "acp")]
    Acp,
    #[serde(rename = "command")]
    Command,
}
impl ::std::fmt::Display for ProbeQueryAgentType {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Claude => f.write_str("claude"),
            Self::Codex => f.write_str("codex"),
            Self::Acp => f.write_str("acp"),
            Self::Command => f.write_str("command"),
        }
    }
}
impl ::std::str::FromStr for ProbeQueryAgentType {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "claude" => Ok(Self::Claude),
            "codex" => Ok(Self::Codex),
            "acp" => Ok(Self::Acp),
            "command" => Ok(Self::Command),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for ProbeQueryAgentType {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for ProbeQueryAgentType {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for ProbeQueryAgentType {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ProbeResult {
    pub agents: Vec<ProbeResultAgent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Finding>,
    pub secrets: IndexMap<String, Finding>,
    #[serde(rename = "unconfinedBy", default, skip_serializing_if = "Option::is_none")]
    pub unconfined_by: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ProbeResultAgent {
    pub login: Finding,
    pub name: String,
    pub program: Finding,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Proof {
    #[serde(rename = "challengeId")]
    pub challenge_id: String,
    #[serde(rename = "newPasskey", default, skip_serializing_if = "Option::is_none")]
    pub new_passkey: Option<PasskeyAnswer>,
    #[serde(rename = "newPassphrase", default, skip_serializing_if = "Option::is_none")]
    pub new_passphrase: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passphrase: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ProposeCommand {
    pub definition: Definition,
    pub folder: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ReceiptQuery {
    #[serde(rename = "requestId")]
    pub request_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ReceiptResult {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<CommandResult>,
}
impl Default for ReceiptResult {
    fn default() -> Self {
        Self { result: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ReconcileCommand {
    pub applied: bool,
    pub note: String,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub output: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spent: Option<String>,
    pub steps: Vec<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RejectCommand {
    pub reason: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ReplaceCommand {
    pub agent: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RerunCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<RerunCommandReplacement>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reuse: Option<bool>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RerunCommandReplacement {
    pub definition: Definition,
    pub origin: Origin,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ResumeCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unconfined: Option<bool>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RetryCommand {
    #[serde(rename = "fromReserve", default, skip_serializing_if = "Option::is_none")]
    pub from_reserve: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Vec<String>>,
    pub step: String,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Role {
    #[serde(rename = "viewer")]
    Viewer,
    #[serde(rename = "operator")]
    Operator,
    #[serde(rename = "approver")]
    Approver,
    #[serde(rename = "owner")]
    Owner,
}
impl ::std::fmt::Display for Role {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Viewer => f.write_str("viewer"),
            Self::Operator => f.write_str("operator"),
            Self::Approver => f.write_str("approver"),
            Self::Owner => f.write_str("owner"),
        }
    }
}
impl ::std::str::FromStr for Role {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "viewer" => Ok(Self::Viewer),
            "operator" => Ok(Self::Operator),
            "approver" => Ok(Self::Approver),
            "owner" => Ok(Self::Owner),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for Role {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for Role {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for Role {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RunSegment {
    #[serde(rename = "segmentId")]
    pub segment_id: String,
    #[serde(rename = "startedAt")]
    pub started_at: i64,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum RunState {
    #[serde(rename = "RUNNING")]
    Running,
    #[serde(rename = "WAITING")]
    Waiting,
    #[serde(rename = "PAUSED")]
    Paused,
    #[serde(rename = "CANCELING")]
    Canceling,
    #[serde(rename = "COMPLETED")]
    Completed,
    #[serde(rename = "FAILED")]
    Failed,
    #[serde(rename = "CANCELED")]
    Canceled,
    #[serde(rename = "IMPORTED")]
    Imported,
}
impl ::std::fmt::Display for RunState {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Running => f.write_str("RUNNING"),
            Self::Waiting => f.write_str("WAITING"),
            Self::Paused => f.write_str("PAUSED"),
            Self::Canceling => f.write_str("CANCELING"),
            Self::Completed => f.write_str("COMPLETED"),
            Self::Failed => f.write_str("FAILED"),
            Self::Canceled => f.write_str("CANCELED"),
            Self::Imported => f.write_str("IMPORTED"),
        }
    }
}
impl ::std::str::FromStr for RunState {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "RUNNING" => Ok(Self::Running),
            "WAITING" => Ok(Self::Waiting),
            "PAUSED" => Ok(Self::Paused),
            "CANCELING" => Ok(Self::Canceling),
            "COMPLETED" => Ok(Self::Completed),
            "FAILED" => Ok(Self::Failed),
            "CANCELED" => Ok(Self::Canceled),
            "IMPORTED" => Ok(Self::Imported),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for RunState {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for RunState {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for RunState {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct RunView {
    pub attempts: String,
    pub cost: String,
    #[serde(rename = "endedAt", default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<StepError>,
    pub revision: i64,
    #[serde(rename = "runId")]
    pub run_id: String,
    pub segments: Vec<RunSegment>,
    #[serde(rename = "startedAt")]
    pub started_at: i64,
    pub state: RunState,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RunsQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct RunsResult {
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub runs: Vec<RunView>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct Schedule {
    #[serde(rename = "catchUp")]
    pub catch_up: ScheduleCatchUp,
    pub overlap: ScheduleOverlap,
    pub timing: ScheduleTiming,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum ScheduleCatchUp {
    #[serde(rename = "once")]
    Once,
    #[serde(rename = "skip")]
    Skip,
    #[serde(rename = "all")]
    All,
}
impl ::std::fmt::Display for ScheduleCatchUp {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Once => f.write_str("once"),
            Self::Skip => f.write_str("skip"),
            Self::All => f.write_str("all"),
        }
    }
}
impl ::std::str::FromStr for ScheduleCatchUp {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "once" => Ok(Self::Once),
            "skip" => Ok(Self::Skip),
            "all" => Ok(Self::All),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for ScheduleCatchUp {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for ScheduleCatchUp {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for ScheduleCatchUp {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct ScheduleCommand {
    pub definition: Definition,
    pub inputs: Map<String, Value>,
    pub limits: Limits,
    pub origin: Origin,
    pub schedule: Schedule,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unconfined: Option<bool>,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum ScheduleOverlap {
    #[serde(rename = "skip")]
    Skip,
    #[serde(rename = "queue")]
    Queue,
    #[serde(rename = "allow")]
    Allow,
}
impl ::std::fmt::Display for ScheduleOverlap {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Skip => f.write_str("skip"),
            Self::Queue => f.write_str("queue"),
            Self::Allow => f.write_str("allow"),
        }
    }
}
impl ::std::str::FromStr for ScheduleOverlap {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "skip" => Ok(Self::Skip),
            "queue" => Ok(Self::Queue),
            "allow" => Ok(Self::Allow),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for ScheduleOverlap {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for ScheduleOverlap {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for ScheduleOverlap {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
#[serde(untagged)]
pub enum ScheduleTiming {
    Cron(ScheduleTimingCron),
    EveryMs(ScheduleTimingEveryMs),
    At(ScheduleTimingAt),
}
impl From<ScheduleTimingCron> for ScheduleTiming {
    fn from(value: ScheduleTimingCron) -> Self {
        Self::Cron(value)
    }
}
impl From<ScheduleTimingEveryMs> for ScheduleTiming {
    fn from(value: ScheduleTimingEveryMs) -> Self {
        Self::EveryMs(value)
    }
}
impl From<ScheduleTimingAt> for ScheduleTiming {
    fn from(value: ScheduleTimingAt) -> Self {
        Self::At(value)
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ScheduleTimingAt {
    pub at: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ScheduleTimingCron {
    pub cron: String,
    #[serde(rename = "timeZone")]
    pub time_zone: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct ScheduleTimingEveryMs {
    #[serde(rename = "everyMs")]
    pub every_ms: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct Section {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<SectionFormat>,
    pub heading: String,
    pub text: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum SectionFormat {
    #[serde(rename = "diff")]
    Diff,
    #[serde(rename = "code")]
    Code,
}
impl ::std::fmt::Display for SectionFormat {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Diff => f.write_str("diff"),
            Self::Code => f.write_str("code"),
        }
    }
}
impl ::std::str::FromStr for SectionFormat {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "diff" => Ok(Self::Diff),
            "code" => Ok(Self::Code),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for SectionFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for SectionFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for SectionFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct SignalCommand {
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub data: Option<Value>,
    pub name: String,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct SpendPoint {
    pub at: i64,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct SpendQuery {
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct SpendResult {
    pub points: Vec<SpendPoint>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StartCommand {
    pub definition: Definition,
    pub inputs: Map<String, Value>,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unconfined: Option<bool>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct Status {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acceptance: Option<WorkOrderAcceptance>,
    #[serde(rename = "archivedAt", default, skip_serializing_if = "Option::is_none")]
    pub archived_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancellation: Option<WorkOrderCancellation>,
    #[serde(rename = "closedAt", default, skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<i64>,
    pub confined: bool,
    pub contract: WorkOrderContract,
    #[serde(rename = "createdAt")]
    pub created_at: i64,
    pub credentials: Vec<String>,
    pub disposition: Option<WorkOrderDisposition>,
    pub gates: Vec<GateView>,
    pub holds: Vec<HoldView>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<WorkOrderImported>,
    pub name: String,
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub output: Value,
    #[serde(rename = "parentWorkOrderId", default, skip_serializing_if = "Option::is_none")]
    pub parent_work_order_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    pub run: WorkOrderRun,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<WorkOrderSchedule>,
    pub settled: bool,
    pub source: String,
    #[serde(rename = "startedBy")]
    pub started_by: String,
    pub state: WorkOrderState,
    pub steps: Vec<StepView>,
    pub usage: WorkOrderUsage,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<WorkOrderWorkspace>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StatusQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct StepError {
    pub kind: StepErrorKind,
    pub message: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum StepErrorKind {
    #[serde(rename = "exit")]
    Exit,
    #[serde(rename = "exception")]
    Exception,
    #[serde(rename = "rejected")]
    Rejected,
    #[serde(rename = "timeout")]
    Timeout,
    #[serde(rename = "limit")]
    Limit,
    #[serde(rename = "exhausted")]
    Exhausted,
    #[serde(rename = "auth")]
    Auth,
    #[serde(rename = "quota")]
    Quota,
    #[serde(rename = "agent")]
    Agent,
    #[serde(rename = "schema")]
    Schema,
    #[serde(rename = "expression")]
    Expression,
    #[serde(rename = "interrupted")]
    Interrupted,
    #[serde(rename = "canceled")]
    Canceled,
    #[serde(rename = "blocked")]
    Blocked,
    #[serde(rename = "other")]
    Other,
}
impl ::std::fmt::Display for StepErrorKind {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Exit => f.write_str("exit"),
            Self::Exception => f.write_str("exception"),
            Self::Rejected => f.write_str("rejected"),
            Self::Timeout => f.write_str("timeout"),
            Self::Limit => f.write_str("limit"),
            Self::Exhausted => f.write_str("exhausted"),
            Self::Auth => f.write_str("auth"),
            Self::Quota => f.write_str("quota"),
            Self::Agent => f.write_str("agent"),
            Self::Schema => f.write_str("schema"),
            Self::Expression => f.write_str("expression"),
            Self::Interrupted => f.write_str("interrupted"),
            Self::Canceled => f.write_str("canceled"),
            Self::Blocked => f.write_str("blocked"),
            Self::Other => f.write_str("other"),
        }
    }
}
impl ::std::str::FromStr for StepErrorKind {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "exit" => Ok(Self::Exit),
            "exception" => Ok(Self::Exception),
            "rejected" => Ok(Self::Rejected),
            "timeout" => Ok(Self::Timeout),
            "limit" => Ok(Self::Limit),
            "exhausted" => Ok(Self::Exhausted),
            "auth" => Ok(Self::Auth),
            "quota" => Ok(Self::Quota),
            "agent" => Ok(Self::Agent),
            "schema" => Ok(Self::Schema),
            "expression" => Ok(Self::Expression),
            "interrupted" => Ok(Self::Interrupted),
            "canceled" => Ok(Self::Canceled),
            "blocked" => Ok(Self::Blocked),
            "other" => Ok(Self::Other),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for StepErrorKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for StepErrorKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for StepErrorKind {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StepHandoff {
    #[serde(rename = "handoffId")]
    pub handoff_id: String,
    pub revision: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct StepLine {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    pub attempts: i64,
    #[serde(rename = "childWorkOrderId", default, skip_serializing_if = "Option::is_none")]
    pub child_work_order_id: Option<String>,
    pub cost: String,
    #[serde(rename = "endedAt", default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members: Option<Members>,
    pub path: String,
    #[serde(rename = "startedAt", default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<i64>,
    pub status: StepsQueryStatus,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StepQuery {
    pub step: String,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StepResult {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub members: Option<Members>,
    pub paused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<StepView>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct StepStored {
    pub digest: String,
    pub format: StepStoredFormat,
    pub size: i64,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum StepStoredFormat {
    #[serde(rename = "text")]
    Text,
    #[serde(rename = "json")]
    Json,
}
impl ::std::fmt::Display for StepStoredFormat {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Text => f.write_str("text"),
            Self::Json => f.write_str("json"),
        }
    }
}
impl ::std::str::FromStr for StepStoredFormat {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for StepStoredFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for StepStoredFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for StepStoredFormat {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct StepView {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<Vec<Artifact>>,
    pub attempts: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(rename = "childWorkOrderId", default, skip_serializing_if = "Option::is_none")]
    pub child_work_order_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consumed: Option<Vec<Handoff>>,
    pub cost: String,
    #[serde(rename = "endedAt", default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<StepError>,
    #[serde(rename = "exitCode", default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handoff: Option<StepHandoff>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub item: Option<Value>,
    pub kind: String,
    #[serde(rename = "operationId", default, skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<String>,
    pub output: Value,
    pub path: String,
    #[serde(rename = "planRevision", default, skip_serializing_if = "Option::is_none")]
    pub plan_revision: Option<i64>,
    #[serde(rename = "reusedFrom", default, skip_serializing_if = "Option::is_none")]
    pub reused_from: Option<String>,
    #[serde(rename = "startedAt", default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<i64>,
    pub status: StepsQueryStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stored: Option<StepStored>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StepsQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<StepsQueryStatus>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum StepsQueryStatus {
    #[serde(rename = "pending")]
    Pending,
    #[serde(rename = "running")]
    Running,
    #[serde(rename = "waiting")]
    Waiting,
    #[serde(rename = "held")]
    Held,
    #[serde(rename = "succeeded")]
    Succeeded,
    #[serde(rename = "failed")]
    Failed,
    #[serde(rename = "skipped")]
    Skipped,
    #[serde(rename = "stale")]
    Stale,
    #[serde(rename = "canceled")]
    Canceled,
}
impl ::std::fmt::Display for StepsQueryStatus {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Pending => f.write_str("pending"),
            Self::Running => f.write_str("running"),
            Self::Waiting => f.write_str("waiting"),
            Self::Held => f.write_str("held"),
            Self::Succeeded => f.write_str("succeeded"),
            Self::Failed => f.write_str("failed"),
            Self::Skipped => f.write_str("skipped"),
            Self::Stale => f.write_str("stale"),
            Self::Canceled => f.write_str("canceled"),
        }
    }
}
impl ::std::str::FromStr for StepsQueryStatus {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "pending" => Ok(Self::Pending),
            "running" => Ok(Self::Running),
            "waiting" => Ok(Self::Waiting),
            "held" => Ok(Self::Held),
            "succeeded" => Ok(Self::Succeeded),
            "failed" => Ok(Self::Failed),
            "skipped" => Ok(Self::Skipped),
            "stale" => Ok(Self::Stale),
            "canceled" => Ok(Self::Canceled),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for StepsQueryStatus {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for StepsQueryStatus {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for StepsQueryStatus {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct StepsResult {
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub steps: Vec<StepLine>,
    pub total: i64,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct StopCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub force: Option<bool>,
}
impl Default for StopCommand {
    fn default() -> Self {
        Self { force: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct TokenCreateCommand {
    pub kind: TokenCreateCommandKind,
    #[serde(rename = "lifeMs", default, skip_serializing_if = "Option::is_none")]
    pub life_ms: Option<i64>,
    pub name: String,
    #[serde(rename = "onlyWorkOrder", default, skip_serializing_if = "Option::is_none")]
    pub only_work_order: Option<String>,
    pub role: TokenCreateCommandRole,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum TokenCreateCommandKind {
    #[serde(rename = "SERVICE")]
    Service,
    #[serde(rename = "AGENT")]
    Agent,
}
impl ::std::fmt::Display for TokenCreateCommandKind {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Service => f.write_str("SERVICE"),
            Self::Agent => f.write_str("AGENT"),
        }
    }
}
impl ::std::str::FromStr for TokenCreateCommandKind {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "SERVICE" => Ok(Self::Service),
            "AGENT" => Ok(Self::Agent),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for TokenCreateCommandKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for TokenCreateCommandKind {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for TokenCreateCommandKind {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum TokenCreateCommandRole {
    #[serde(rename = "viewer")]
    Viewer,
    #[serde(rename = "operator")]
    Operator,
}
impl ::std::fmt::Display for TokenCreateCommandRole {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Viewer => f.write_str("viewer"),
            Self::Operator => f.write_str("operator"),
        }
    }
}
impl ::std::str::FromStr for TokenCreateCommandRole {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "viewer" => Ok(Self::Viewer),
            "operator" => Ok(Self::Operator),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for TokenCreateCommandRole {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for TokenCreateCommandRole {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for TokenCreateCommandRole {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct TokenRevokeCommand {
    #[serde(rename = "tokenId")]
    pub token_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct TokenView {
    #[serde(rename = "createdAt")]
    pub created_at: i64,
    #[serde(rename = "expiresAt")]
    pub expires_at: i64,
    #[serde(rename = "issuedBy")]
    pub issued_by: String,
    pub kind: PrincipalKind,
    pub name: String,
    #[serde(rename = "onlyWorkOrder", default, skip_serializing_if = "Option::is_none")]
    pub only_work_order: Option<String>,
    pub role: Role,
    #[serde(rename = "tokenId")]
    pub token_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct TokensQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
}
impl Default for TokensQuery {
    fn default() -> Self {
        Self { cursor: Default::default(), limit: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct TokensResult {
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub tokens: Vec<TokenView>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UnscheduleCommand {
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UserAssignCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct UserInviteCommand {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    pub name: String,
    pub role: Role,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UserPasskey {
    #[serde(rename = "createdAt")]
    pub created_at: i64,
    #[serde(rename = "passkeyId")]
    pub passkey_id: String,
    pub site: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UserRecoverCommand {
    pub name: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct UserRecoveryCodeCommand {}
impl Default for UserRecoveryCodeCommand {
    fn default() -> Self {
        Self {}
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UserRemoveCommand {
    pub name: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UserResetCommand {
    pub name: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct UserView {
    #[serde(rename = "createdAt")]
    pub created_at: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(rename = "hasRecoveryCode")]
    pub has_recovery_code: bool,
    #[serde(rename = "invitedUntil", default, skip_serializing_if = "Option::is_none")]
    pub invited_until: Option<i64>,
    pub methods: Vec<VerificationMethod>,
    pub name: String,
    pub passkeys: Vec<UserPasskey>,
    #[serde(rename = "recoveryFrom", default, skip_serializing_if = "Option::is_none")]
    pub recovery_from: Option<i64>,
    pub role: Role,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct UsersQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
}
impl Default for UsersQuery {
    fn default() -> Self {
        Self { cursor: Default::default(), limit: Default::default() }
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct UsersResult {
    #[serde(rename = "nextCursor", default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    pub users: Vec<UserView>,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum VerificationMethod {
    #[serde(rename = "passphrase")]
    Passphrase,
    #[serde(rename = "passkey")]
    Passkey,
    #[serde(rename = "oidc")]
    Oidc,
}
impl ::std::fmt::Display for VerificationMethod {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Passphrase => f.write_str("passphrase"),
            Self::Passkey => f.write_str("passkey"),
            Self::Oidc => f.write_str("oidc"),
        }
    }
}
impl ::std::str::FromStr for VerificationMethod {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "passphrase" => Ok(Self::Passphrase),
            "passkey" => Ok(Self::Passkey),
            "oidc" => Ok(Self::Oidc),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for VerificationMethod {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for VerificationMethod {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for VerificationMethod {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WaitQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WaiveCommand {
    pub unconfined: bool,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct WhoamiQuery {}
impl Default for WhoamiQuery {
    fn default() -> Self {
        Self {}
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WhoamiResult {
    pub enrolled: bool,
    pub methods: Vec<VerificationMethod>,
    pub principal: Principal,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WhyQuery {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderAcceptance {
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub state: WorkOrderAcceptanceState,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum WorkOrderAcceptanceState {
    #[serde(rename = "ACCEPTED")]
    Accepted,
    #[serde(rename = "INVALIDATED")]
    Invalidated,
}
impl ::std::fmt::Display for WorkOrderAcceptanceState {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Accepted => f.write_str("ACCEPTED"),
            Self::Invalidated => f.write_str("INVALIDATED"),
        }
    }
}
impl ::std::str::FromStr for WorkOrderAcceptanceState {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "ACCEPTED" => Ok(Self::Accepted),
            "INVALIDATED" => Ok(Self::Invalidated),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for WorkOrderAcceptanceState {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for WorkOrderAcceptanceState {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for WorkOrderAcceptanceState {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderCancellation {
    pub owner: String,
    #[serde(rename = "requestedBy")]
    pub requested_by: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderContract {
    #[serde(rename = "contractId")]
    pub contract_id: String,
    pub digest: String,
    pub revision: Option<i64>,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum WorkOrderDisposition {
    #[serde(rename = "COMPLETED")]
    Completed,
    #[serde(rename = "CANCELED")]
    Canceled,
}
impl ::std::fmt::Display for WorkOrderDisposition {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Completed => f.write_str("COMPLETED"),
            Self::Canceled => f.write_str("CANCELED"),
        }
    }
}
impl ::std::str::FromStr for WorkOrderDisposition {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "COMPLETED" => Ok(Self::Completed),
            "CANCELED" => Ok(Self::Canceled),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for WorkOrderDisposition {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for WorkOrderDisposition {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for WorkOrderDisposition {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderImported {
    pub attempts: i64,
    pub budget: String,
    #[serde(rename = "contractDigest")]
    pub contract_digest: String,
    #[serde(rename = "contractId")]
    pub contract_id: String,
    pub deadline: String,
    pub events: i64,
    pub head: String,
    #[serde(rename = "importedAt")]
    pub imported_at: i64,
    #[serde(rename = "importedBy")]
    pub imported_by: String,
    #[serde(rename = "missionId")]
    pub mission_id: String,
    pub original: WorkOrderImportedOriginal,
    pub profile: String,
    #[serde(rename = "rejectedCommands")]
    pub rejected_commands: i64,
    pub reserved: String,
    pub runs: Vec<WorkOrderImportedRun>,
    pub spent: String,
    pub state: WorkOrderState,
    pub unavailable: Vec<String>,
    #[serde(rename = "unknownEffects")]
    pub unknown_effects: Vec<String>,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderImportedOriginal {
    pub form: WorkOrderImportedOriginalForm,
    pub sha256: String,
    pub size: i64,
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum WorkOrderImportedOriginalForm {
    #[serde(rename = "journal")]
    Journal,
    #[serde(rename = "export")]
    Export,
}
impl ::std::fmt::Display for WorkOrderImportedOriginalForm {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Journal => f.write_str("journal"),
            Self::Export => f.write_str("export"),
        }
    }
}
impl ::std::str::FromStr for WorkOrderImportedOriginalForm {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "journal" => Ok(Self::Journal),
            "export" => Ok(Self::Export),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for WorkOrderImportedOriginalForm {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for WorkOrderImportedOriginalForm {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for WorkOrderImportedOriginalForm {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderImportedRun {
    pub acceptance: Option<String>,
    #[serde(rename = "lastTransition")]
    pub last_transition: Option<String>,
    pub reserved: String,
    #[serde(rename = "runId")]
    pub run_id: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderRun {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<StepError>,
    #[serde(rename = "pendingChange", default, skip_serializing_if = "Option::is_none")]
    pub pending_change: Option<String>,
    #[serde(rename = "planDigest")]
    pub plan_digest: String,
    #[serde(rename = "predecessorRunId", default, skip_serializing_if = "Option::is_none")]
    pub predecessor_run_id: Option<String>,
    pub revision: Option<i64>,
    #[serde(rename = "runId")]
    pub run_id: String,
    #[serde(rename = "segmentId")]
    pub segment_id: String,
    pub state: RunState,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderSchedule {
    #[serde(rename = "catchUp")]
    pub catch_up: ScheduleCatchUp,
    #[serde(rename = "nextAt")]
    pub next_at: Option<i64>,
    pub overlap: ScheduleOverlap,
    pub ticks: i64,
    pub timing: WorkOrderScheduleTiming,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
#[serde(untagged)]
pub enum WorkOrderScheduleTiming {
    Cron(ScheduleTimingCron),
    EveryMs(ScheduleTimingEveryMs),
    At(ScheduleTimingAt),
}
impl From<ScheduleTimingCron> for WorkOrderScheduleTiming {
    fn from(value: ScheduleTimingCron) -> Self {
        Self::Cron(value)
    }
}
impl From<ScheduleTimingEveryMs> for WorkOrderScheduleTiming {
    fn from(value: ScheduleTimingEveryMs) -> Self {
        Self::EveryMs(value)
    }
}
impl From<ScheduleTimingAt> for WorkOrderScheduleTiming {
    fn from(value: ScheduleTimingAt) -> Self {
        Self::At(value)
    }
}
#[derive(Deserialize, Serialize, Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum WorkOrderState {
    #[serde(rename = "OPEN")]
    Open,
    #[serde(rename = "SUSPENDED")]
    Suspended,
    #[serde(rename = "CLOSED")]
    Closed,
}
impl ::std::fmt::Display for WorkOrderState {
    fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
        match *self {
            Self::Open => f.write_str("OPEN"),
            Self::Suspended => f.write_str("SUSPENDED"),
            Self::Closed => f.write_str("CLOSED"),
        }
    }
}
impl ::std::str::FromStr for WorkOrderState {
    type Err = self::error::ConversionError;
    fn from_str(value: &str) -> Result<Self, self::error::ConversionError> {
        match value {
            "OPEN" => Ok(Self::Open),
            "SUSPENDED" => Ok(Self::Suspended),
            "CLOSED" => Ok(Self::Closed),
            _ => Err("invalid value".into()),
        }
    }
}
impl TryFrom<&str> for WorkOrderState {
    type Error = self::error::ConversionError;
    fn try_from(value: &str) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<&String> for WorkOrderState {
    type Error = self::error::ConversionError;
    fn try_from(value: &String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
impl TryFrom<String> for WorkOrderState {
    type Error = self::error::ConversionError;
    fn try_from(value: String) -> Result<Self, self::error::ConversionError> {
        value.parse()
    }
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsage {
    pub active: WorkOrderUsageActive,
    pub attempts: WorkOrderUsageAttempts,
    pub cost: WorkOrderUsageCost,
    pub elapsed: WorkOrderUsageElapsed,
    pub tokens: WorkOrderUsageTokens,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsageActive {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsageAttempts {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsageCost {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reserve: Option<String>,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsageElapsed {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderUsageTokens {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<String>,
    pub reserved: String,
    pub spent: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, PartialEq)]
pub struct WorkOrderView {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acceptance: Option<WorkOrderAcceptance>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancellation: Option<WorkOrderCancellation>,
    #[serde(rename = "closedAt", default, skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<i64>,
    pub confined: bool,
    pub contract: WorkOrderContract,
    #[serde(rename = "createdAt")]
    pub created_at: i64,
    pub credentials: Vec<String>,
    pub disposition: Option<WorkOrderDisposition>,
    pub gates: Vec<GateView>,
    pub holds: Vec<HoldView>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<WorkOrderImported>,
    pub name: String,
    pub output: Value,
    #[serde(rename = "parentWorkOrderId", default, skip_serializing_if = "Option::is_none")]
    pub parent_work_order_id: Option<String>,
    pub run: WorkOrderRun,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<WorkOrderSchedule>,
    pub settled: bool,
    pub source: String,
    #[serde(rename = "startedBy")]
    pub started_by: String,
    pub state: WorkOrderState,
    pub usage: WorkOrderUsage,
    #[serde(rename = "workOrderId")]
    pub work_order_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<WorkOrderWorkspace>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkOrderWorkspace {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub path: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkflowsQuery {
    pub cwd: String,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkflowsResult {
    pub workflows: Vec<WorkflowsResultWorkflow>,
}
#[derive(Deserialize, Serialize, Clone, Debug, Default, PartialEq)]
pub struct WorkflowsResultWorkflow {
    pub name: String,
    pub shipped: bool,
}
