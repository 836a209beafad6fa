//! The terms in which a call is judged.

pub use crate::types::imported::verdicts::{Mode, Risk, Verdict, Weights};
use crate::types::names::named;

/// Why a call did not simply pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    LethalTrifecta,
    UnusualForDeployment,
    UnusualForWorkflow,
    ConfidentialitySensitiveDestination,
    IrreversibleHighBlast,
    UnclassifiedAction,
    SecretExfiltration,
    SensitiveSecretAccess,
    PossibleHighEntropySecret,
    ProtectedPathBlocked,
    SensitivePathAccess,
    TestFileRemoval,
    DestructiveCommand,
    BulkOperation,
    OpaqueCommand,
    EnvironmentDumpCommand,
    RawSocketChannel,
    VerificationBypassFlag,
    UnknownExternalDestination,
    EgressRequiresAuth,
    AnomalousEgressVelocity,
    EncodedExfiltration,
    DependencyKnownMalicious,
    DependencyNameTyposquat,
    RoleBlockedTarget,
    RoleOutOfScope,
    PolicySourceBlocked,
    PolicySourceSensitive,
    SmuggledTokenChannel,
    PiiDataClassEgress,
    AnomalousTokenPattern,
    OversizedEncodedBlob,
    MultiStepExfil,
    ConfirmedExfil,
    UntrustedValueEcho,
    CorrelatedTrifecta,
    CorrelatedDestructiveFlow,
    NormalizationFailed,
    RuleError,
    ToolSchemaChanged,
    PluginObjection,
    SubjectiveBlockClamped,
}

named!(Reason {
    LethalTrifecta = "lethal_trifecta",
    UnusualForDeployment = "unusual_for_deployment",
    UnusualForWorkflow = "unusual_for_workflow",
    ConfidentialitySensitiveDestination = "confidentiality_sensitive_destination",
    IrreversibleHighBlast = "irreversible_high_blast",
    UnclassifiedAction = "unclassified_action",
    SecretExfiltration = "secret_exfiltration",
    SensitiveSecretAccess = "sensitive_secret_access",
    PossibleHighEntropySecret = "possible_high_entropy_secret",
    ProtectedPathBlocked = "protected_path_blocked",
    SensitivePathAccess = "sensitive_path_access",
    TestFileRemoval = "test_file_removal",
    DestructiveCommand = "destructive_command",
    BulkOperation = "bulk_operation",
    OpaqueCommand = "opaque_command",
    EnvironmentDumpCommand = "environment_dump_command",
    RawSocketChannel = "raw_socket_channel",
    VerificationBypassFlag = "verification_bypass_flag",
    UnknownExternalDestination = "unknown_external_destination",
    EgressRequiresAuth = "egress_requires_auth",
    AnomalousEgressVelocity = "anomalous_egress_velocity",
    EncodedExfiltration = "encoded_exfiltration",
    DependencyKnownMalicious = "dependency_known_malicious",
    DependencyNameTyposquat = "dependency_name_typosquat",
    RoleBlockedTarget = "role_blocked_target",
    RoleOutOfScope = "role_out_of_scope",
    PolicySourceBlocked = "policy_source_blocked",
    PolicySourceSensitive = "policy_source_sensitive",
    SmuggledTokenChannel = "smuggled_token_channel",
    PiiDataClassEgress = "pii_data_class_egress",
    AnomalousTokenPattern = "anomalous_token_pattern",
    OversizedEncodedBlob = "oversized_encoded_blob",
    MultiStepExfil = "multi_step_exfil",
    ConfirmedExfil = "confirmed_exfil",
    UntrustedValueEcho = "untrusted_value_echo",
    CorrelatedTrifecta = "correlated_trifecta",
    CorrelatedDestructiveFlow = "correlated_destructive_flow",
    NormalizationFailed = "normalization_failed",
    RuleError = "rule_error",
    ToolSchemaChanged = "tool_schema_changed",
    PluginObjection = "plugin_objection",
    SubjectiveBlockClamped = "subjective_block_clamped",
});

impl Mode {
    /// The weights that apply while the policy sets none.
    pub fn preset(self) -> Weights {
        let (care, interruption_tolerance) = match self {
            Self::Light => (0.2, 0.1),
            Self::Balanced => (0.5, 0.5),
            Self::Strict => (0.7, 0.7),
            Self::Paranoid => (0.9, 0.9),
        };
        Weights { confidentiality: care, reversibility: care, interruption_tolerance, blast_radius: care }
    }
}
