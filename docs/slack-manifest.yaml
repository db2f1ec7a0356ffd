display_information:
  name: POLQUAD
  description: Flags strident partisan posts for moderators and suggests neutral rewrites
features:
  app_home:
    home_tab_enabled: false
    # Suggestions and files for one member arrive here.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: true
  bot_user:
    display_name: polquad
    always_online: false
  shortcuts:
    - name: Neutralize
      type: message
      callback_id: neutralize
      description: Get a neutral rewrite, shown only to you
    - name: Send to moderators
      type: message
      callback_id: report
      description: Ask the moderators to look at this message
    - name: Map the framing
      type: message
      callback_id: lens
      description: Map an article's framing, shown only to you
  slash_commands:
    - command: /neutralize
      description: Get a neutral rewrite, shown only to you
      usage_hint: "[text]"
      should_escape: true
    - command: /polquad
      description: Set up and use POLQUAD
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - channels:history
      - channels:join
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:write
      - usergroups:read
      - users:read
    # For Delete on a card. Then set POLQUAD_SLACK_ADMIN_TOKEN: see slack.md.
    # user:
    #   - chat:write
settings:
  event_subscriptions:
    bot_events:
      - app_uninstalled
      - channel_deleted
      - group_deleted
      - message.channels
      - message.groups
      - tokens_revoked
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
