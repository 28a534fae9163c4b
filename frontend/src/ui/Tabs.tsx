import "./Tabs.css";

interface Props {
  label: string;
  tabs: { href: string; label: string; count: number; isCurrent: boolean }[];
}

export function Tabs({ label, tabs }: Props) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a
          key={tab.label}
          class="clipped"
          href={tab.href}
          title={tab.label}
          aria-current={tab.isCurrent ? "page" : undefined}
        >
          {tab.label} <small>{tab.count}</small>
        </a>
      ))}
    </nav>
  );
}
