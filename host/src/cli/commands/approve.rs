use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use anyhow::Result;

use crate::agents::sessions;
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::cli::Context;
use crate::cli::ui::calls;
use crate::cli::ui::output::Lines;
use crate::cli::ui::prompt::Terminal;
use crate::gate::Prompt;
use crate::guard::approve::{Waiting, unknown_code, waiting_in};
use crate::policy::Tone;
use crate::{os, policy};

#[derive(clap::Args)]
pub struct Args {
    /// The code that the refusal gave
    code: String,
}

/// Answers come from the keyboard alone, so no pipe can say yes.
struct Keyboard(BufReader<File>);

impl Prompt for Keyboard {
    fn tell(&mut self, line: &str) {
        Terminal.tell(line);
    }

    fn line(&mut self, question: &str) -> Option<String> {
        write!(Lines(io::stderr()), "{question}").ok();
        (&mut self.0).lines().next()?.ok()
    }

    fn secret(&mut self, question: &str) -> Option<String> {
        Terminal.secret(question)
    }
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let keyboard = os::keyboard().map_err(|_| {
        UserError::new("approving needs a terminal")
            .hint("run this yourself, in a terminal of your own; an agent cannot approve")
    })?;
    let mut prompt = Keyboard(BufReader::new(keyboard));
    let waiting = find(&args.code.trim().to_uppercase(), context)?;
    show(&waiting, &mut prompt)?;
    waiting.answer(&mut prompt)?;
    Ok(writeln!(context.out, "Approved. The agent may now retry that call, once.")?)
}

/// The person may be in another folder than the agent.
fn find(code: &str, context: &Context) -> Result<Waiting> {
    let here = waiting_in(&context.repository()?)?;
    let others = if context.path.is_some() { Vec::new() } else { sessions::repositories()? };
    let elsewhere = others.iter().flat_map(|repository| waiting_in(repository).unwrap_or_default());
    Ok(here.into_iter().chain(elsewhere).find(|waiting| waiting.pending.code == code).ok_or_else(unknown_code)?)
}

fn show(waiting @ Waiting { repository, pending }: &Waiting, prompt: &mut dyn Prompt) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let tone = policy::in_force(&mut sandbox, repository, None, Stamp::now())?.overview(&mut sandbox)?.tone;
    let question = &pending.question;
    prompt.tell(&format!(
        "An agent ({}) in {} wants to make this call:",
        question.channel,
        repository.worktree().display()
    ));
    match &waiting.stop()? {
        Some(stop) => calls::lines(stop).for_each(|line| prompt.tell(&line)),
        None => prompt.tell("  (Its text was not kept. Read it in the agent's window.)"),
    }
    prompt.tell(&format!("  {}  {}  risk {}", question.action_type, question.keys.join("  "), question.risk));
    for (code, why) in &question.reasons {
        prompt.tell(&if tone == Tone::Technical { format!("  {code}: {why}") } else { format!("  {why}") });
    }
    Ok(())
}
