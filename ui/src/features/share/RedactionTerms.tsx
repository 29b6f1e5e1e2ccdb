import { X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useAction } from "../../api/useAction";
import { useCommandQuery } from "../../api/useCommandQuery";
import { Button } from "../../controls/Button";
import { ErrorNotice } from "../../controls/Notice";
import { Section } from "../../controls/Section";
import { visible } from "../../lib/text/visible";
import { call } from "../../platform/backend";
import "./share.css";

export function RedactionTerms(): ReactElement {
  return (
    <Section
      id="redaction"
      hint="Keys and passwords are removed from redacted exports, reports, sync and what an agent reads. Add any other term, such as a customer or a host."
    >
      <TermsEditor />
    </Section>
  );
}

export function TermsEditor({ onChange }: { onChange?: () => void }): ReactElement {
  const [typed, setTyped] = useState("");
  const terms = useCommandQuery("redaction_terms", null);
  const edit = useAction(async (verb: "add" | "remove", term: string) => {
    await call(`${verb}_redaction_term` as const, term);
    if (verb === "add") setTyped("");
    terms.reload();
    onChange?.();
  });
  const error = edit.error ?? terms.error;
  return (
    <div className="share-terms">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          edit.run("add", typed);
        }}
      >
        <input
          className="field"
          aria-label="Term to redact"
          placeholder="Also redact this term"
          spellCheck={false}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" disabled={typed.trim() === ""}>
          Add term
        </Button>
      </form>
      {error && <ErrorNotice error={error} />}
      <ul aria-label="Your terms">
        {[...new Set(terms.data)].map((term) => (
          <li key={term}>
            <span className="data truncate">{visible(term)}</span>
            <Button
              variant="quiet"
              icon={X}
              title={`Remove ${visible(term)}`}
              onClick={() => edit.run("remove", term)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}
