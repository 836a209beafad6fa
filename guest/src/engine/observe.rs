//! What a baseline learns of a live call.

use super::scripts;
use crate::analysis::call::Request;
use crate::learn::classify::Classifier;
use crate::learn::shapes;
use crate::model::action::{
    Action, Algebra, BlastRadius, Capability, DestinationClass, Observation, Origin, Provenance, Reversibility, Source,
    TargetClass,
};
use crate::model::effects::Effects;
use crate::model::fingerprint::NoKey;
use crate::model::script::Script;
use crate::rules::operations::is_judged;

/// What is at stake in an `agent_action`: nothing, so that no surprise can make it ask.
const HARMLESS: Algebra = Algebra {
    capability: Capability::Other,
    target_class: TargetClass::Public,
    destination_class: DestinationClass::None,
    blast_radius: BlastRadius::Single,
    provenance: Provenance::UntrustedData,
    confidence: 1.0,
};

impl Request<'_> {
    /// The same as of a trace row that describes it.
    pub fn observation(
        &self,
        effects: &Effects,
        role: &str,
        classifier: &mut Classifier,
    ) -> Result<Observation, NoKey> {
        let file = self.file(effects.site);
        let target_key =
            ["path", "file", "filename", "url", "target"].into_iter().find(|key| self.texts(key).next().is_some());
        let target = self.command.as_deref().or(file.as_deref()).or_else(|| self.texts(target_key?).next());
        let listed_targets = target_key.and_then(|key| self.arguments.get(key)?.as_array()).map(Vec::len);
        let destination = match self.recipients().next() {
            _ if self.command.is_some() => effects
                .sends
                .iter()
                .filter(|it| it.origin.is_none())
                .find_map(|it| Some(it.address.as_ref()?.host.clone())),
            Some(("url", url)) => Some(url.to_owned()),
            Some((key, _)) => Some(self.texts(key).collect::<Vec<_>>().join(",")),
            None => None,
        };
        let action = Action {
            role,
            action_type: self.action_type,
            tool_name: &self.call.tool,
            target,
            destination: destination.as_deref(),
            target_count: listed_targets.filter(|&count| count > 1).map(|count| count as u64),
            origin: if self.tool.is_agent_action() {
                Origin::Trace { reversibility: Reversibility::High, algebra: Some(HARMLESS) }
            } else {
                Origin::Live { arguments: &self.arguments, source: Source::Unknown }
            },
        };
        let is_settled = |script: &Script| !script.text.is_written && scripts::is_settled(effects, script);
        let shapes = shapes::redacted(shapes::of_call(self, effects, is_judged, is_settled), classifier.key())?;
        Ok(Observation { shapes, ..classifier.classify(&action)?.into() })
    }
}
