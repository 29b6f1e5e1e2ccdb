import { Bell, ShieldAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Row } from "../../bindings/Row";
import { Badge } from "../../controls/Badge";

const IF_ENFORCED = { confirm: "would ask", deny: "would be blocked" };

/** Marks a call that a rule objected to and that went on. A stopped one says so in its outcome. */
export function RuledBadge({ ruled }: Pick<Row, "ruled">): ReactElement | null {
  if (ruled?.action === "alert") {
    return (
      <Badge tone="warning" icon={Bell}>
        alert
      </Badge>
    );
  }
  if (!ruled || ruled.is_enforced || ruled.action === "allow") return null;
  return (
    <Badge tone="warning" icon={ShieldAlert}>
      {IF_ENFORCED[ruled.action]}
    </Badge>
  );
}
