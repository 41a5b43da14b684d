"""The pages under Settings: accounts, agents, rules, prices, alerts and users."""
