"""Every URL, and who may open it. A URL that is not listed here fails the test."""

STRANGER, OWNER, OTHER, SECRETARY = "stranger", "organiser", "another organiser", "secretary"
PLAYER, OTHER_PLAYER = "player", "another player"  # the first holds the scene's player
PLAYERS = {PLAYER, OTHER_PLAYER}
ORGANISERS = {OWNER, OTHER}
GOVERNORS = {SECRETARY}
APPROVERS = GOVERNORS | {"assistant"}
READERS = APPROVERS | {"auditor"}
WIZARDS = {SECRETARY, "wizard"}
STAFF = READERS | WIZARDS
AS_WIZARD = {"readers": WIZARDS | {"auditor"}, "governors": WIZARDS}
SIGNED_IN = ORGANISERS | STAFF
EVERYONE = SIGNED_IN | PLAYERS | {STRANGER}


def routes(who, names, argument=None, prefix=""):
    """`argument` names the records, in the test's scene, whose keys complete the URL."""
    return {prefix + name: (who, argument) for name in names.split()}


def desk(
    model, *, on_list="", decided="", governed="", read="", lists="changelist", readers=READERS, governors=GOVERNORS
):
    """A desk page and its acts' slugs. Only `governors` may use those that are `governed`, or `on_list` with no record.

    Assistants may also use those that are `decided`, and all `readers` those that are only `read`.
    """
    prefix, record = f"admin:{model}_", model.removeprefix("registry_").removeprefix("titles_")
    return (
        routes(readers, f"xlsx csv {lists}", None, prefix)
        | routes(readers, f"change {read}", record, prefix)
        | routes(governors, on_list, None, prefix)
        | routes(APPROVERS, decided, record, prefix)
        | routes(governors, governed, record, prefix)
    )


ROUTES = {
    **routes(EVERYONE, "home titles rankings rules healthz apply admin:login"),
    **routes(EVERYONE, "login logout inactive reset_password reset_password_done", None, "account_"),
    **routes(EVERYONE, "account_reset_password_from_key_done mfa_authenticate"),
    **routes(EVERYONE, "account_reset_password_from_key", "position link"),
    **routes(EVERYONE, "openapi-json openapi-view api-root", None, "api:"),
    **routes(EVERYONE, "new-titles feed titles-csv titles-xlsx rankings-csv rankings-xlsx"),
    **routes(EVERYONE, "players suggestions check-form events organisers api:list_titles api:list_rankings"),
    **routes(EVERYONE, "statement card api:get_player", "player"),
    **routes(EVERYONE, "review contact privacy write query-sent robots"),
    **routes(EVERYONE, "home code sign-out", None, "me:"),
    **routes(PLAYERS, "me:results"),
    **routes({PLAYER}, "me:statement", "player"),
    **routes(PLAYERS, "mail", None, "me:"),
    **routes(EVERYONE, "stop-mail", "stop_token", "me:"),
    **routes(EVERYONE, "races races-csv countries"),
    **routes(EVERYONE, "country country-feed country-month", "country"),
    **routes(EVERYONE, "editions"),
    **routes(EVERYONE, "edition edition-changes edition-live edition-pdf edition-csv", "edition"),
    **routes(EVERYONE, "write-about", "player"),
    **routes(EVERYONE, "language", "language"),
    **routes(EVERYONE, "certificate", "player letters"),
    **routes(EVERYONE, "check title-card", "code"),
    **routes(EVERYONE, "event", "posted"),
    **routes(EVERYONE, "how-to-earn events-ics"),
    **routes(EVERYONE, "event-ics", "posted"),
    **routes(EVERYONE, "invitation", "link"),
    **routes(SIGNED_IN, "signed-in account_change_password account_reauthenticate"),
    **routes(SIGNED_IN, "index reauthenticate activate_totp deactivate_totp", None, "mfa_"),
    **routes(SIGNED_IN, "view_recovery_codes generate_recovery_codes download_recovery_codes", None, "mfa_"),
    **routes(ORGANISERS, "home events notify table upload blank notify-series tokens", None, "organiser:"),
    **routes({OWNER}, "cancel move withdraw-move describe", "event", "organiser:"),
    **routes({OWNER} | APPROVERS, "event upload-for parts", "event", "organiser:"),
    **routes({OWNER} | APPROVERS, "part part-original", "in_parts part", "organiser:"),
    **routes({OWNER} | APPROVERS, "part-file", "in_parts draft", "organiser:"),
    **routes({OWNER}, "preview", "draft", "organiser:"),
    **routes({OWNER}, "withdraw take-back", "submission", "organiser:"),
    **routes({OWNER} | APPROVERS, "result original answer", "submission", "organiser:"),
    **routes({OWNER}, "entrant", "draft position", "organiser:"),
    **routes({OWNER}, "batch", "batch", "organiser:"),
    **routes({OWNER}, "series cancel-series describe-series", "series", "organiser:"),
    **routes({OWNER}, "revoke", "token", "organiser:"),
    **routes(ORGANISERS, "notify_event list_events notify_series", None, "api:"),
    **routes(ORGANISERS, "check_result check_result_file submit_result submit_result_file", None, "api:"),
    **routes({OWNER}, "get_event move_event cancel_event describe_event", "event", "api:"),
    **routes({OWNER}, "list_parts add_part set_plan answer_plan_questions check_parts submit_parts", "event", "api:"),
    **routes(ORGANISERS, "name_unnotified_event", None, "api:"),
    # These refuse an empty body before they look for the event. tests/api/test_parts.py tries another's.
    **routes(ORGANISERS, "add_part_file add_posted_part", "event", "api:"),
    **routes(ORGANISERS, "replace_part replace_part_file", "two_sessions first_part", "api:"),
    **routes({OWNER}, "remove_part", "two_sessions first_part", "api:"),
    **routes({OWNER}, "get_series describe_series", "series", "api:"),
    **routes({OWNER}, "get_result answer_questions withdraw_result", "submission", "api:"),
    **routes(STAFF, "admin:inbox", "position language position"),
    **routes(STAFF, "admin:index admin:jsi18n"),
    **routes({SECRETARY}, "admin:first_steps"),
    **routes(STAFF, "admin:help", "help"),
    **desk(
        "registry_organiser",
        on_list="sanction",
        governed="invite edit trust dates renew suspend resume revoke withdraw-span share-ids stop-sharing"
        " correct-suspension take-back-suspension",
    ),
    **desk("registry_person", on_list="invite", governed="remove role reset-codes"),
    **desk("registry_invitation", lists="list", governed="cancel"),
    **desk(
        "registry_event",
        decided="approve decline cancel approve-move decline-move reopen lift arrival remove-description",
        governed="approve-table withdraw-table choose-table",
    ),
    **desk(
        "registry_series",
        decided="approve decline reopen remove-description",
        governed="approve-table withdraw-table choose-table",
    ),
    **desk(
        "registry_namedtable", lists="list", on_list="add add-wbf", governed="allow disallow edit retire bring-back"
    ),
    **routes(ORGANISERS, "api:list_tables"),
    **desk("registry_token", lists="list", governed="revoke"),
    **desk(
        "registry_submission",
        read="original",
        decided="approve answer settle return reject disqualify reinstate move-award restate withdraw reopen arrival "
        "change-place",
    ),
    **routes(APPROVERS, "admin:registry_submission_approve-selected"),
    **desk("registry_question", lists="", decided="answer"),
    **desk(
        "registry_player",
        lists="changelist duplicates",
        on_list="take-over undo-take-over compare publish-numbers",
        decided="edit link tell-apart unlink disqualify lift-ban hide show export died not-dead take-back-claim",
        governed="adjust grant cancel-grant undo-opening erase",
    ),
    **desk("registry_sign", on_list="figures", governed="dismiss reopen"),
    **desk("registry_load", on_list="start", governed="answer take-back confirm check discard undo"),
    **desk("registry_withdrawal", governed="undo"),
    **routes(APPROVERS, "admin:registry_organiser_roster", "organiser"),
    **routes(ORGANISERS, "roster"),
    **routes(ORGANISERS, "organiser:claims api:make_claim_link api:list_claims"),
    **routes({OWNER}, "organiser:answer-claim api:answer_claim", "asked_claim"),
    **routes({PLAYER}, "me:details me:hiding", "player"),
    **routes({PLAYER}, "me:link", "player player"),
    **routes(PLAYERS, "me:claim"),
    **routes(PLAYERS, "me:claim-player", "player"),
    **routes(PLAYERS, "me:claim-link", "claim_link"),
    **routes({PLAYER}, "me:withdraw-claim me:withdraw", "asked_claim"),
    **routes({PLAYER}, "me:download me:erase", "player"),
    **routes(PLAYERS, "me:delete"),
    **routes(EVERYONE, "organiser:guide"),
    **routes(EVERYONE, "organiser:manual", "manual"),
    **routes(
        ORGANISERS, "list_changes list_results look_up_accounts send_roster send_roster_file make_request", None, "api:"
    ),
    **routes({OWNER}, "api:get_request", "request"),
    **desk("registry_request", decided="grant decline reply bounced player close spam reopen", governed="erase"),
    **routes(APPROVERS, "admin:registry_request_reply-selected"),
    **desk("registry_application", governed="approve decline close"),
    **desk("registry_rulechange", on_list="set recalculate", governed="correct remove"),
    **desk("titles_schemechange", on_list="set", governed="correct remove"),
    **routes(EVERYONE, "deep-health"),
    **desk("registry_mail", lists="list", on_list="test", governed="resend"),
    **desk(
        "registry_installation", governed="verify rebuild codes backup daily erasures back-up accept wizard contact"
    ),
    **routes(GOVERNORS, "admin:registry_nameandlogo_list"),
    **routes(GOVERNORS, "change edit", "installation", "admin:registry_nameandlogo_"),
    **routes(GOVERNORS, "admin:registry_nameandlogo_sample", "language"),
    **routes(EVERYONE, "logo", "logo"),
    **desk("registry_job", lists="list", read="progress", governed="retry"),
    **desk("registry_action"),
    **routes(EVERYONE, "home months scores scores-csv tournaments tournaments-csv", None, "wizard:"),
    **routes(EVERYONE, "levels levels-csv rules sign-in", None, "wizard:"),
    **routes(EVERYONE, "wizard:month", "month"),
    **routes(EVERYONE, "wizard:player", "wizard_player"),
    **routes(WIZARDS, "record_games record_games_file", None, "api:"),
    **desk("wizard_game", on_list="upload void-many", governed="correct void", **AS_WIZARD),
    **desk("wizard_upload", governed="undo", **AS_WIZARD),
    **desk("wizard_month", governed="close", **AS_WIZARD),
    **desk(
        "wizard_player",
        on_list="take-over correct-cut-off",
        governed="rename correct-rename undo-rename correct-opening",
        **AS_WIZARD,
    ),
    **desk("wizard_rulechange", on_list="set token revoke", **AS_WIZARD),
    **desk("titles_entry"),
    **routes({SECRETARY}, "admin:export admin:export-file", "export"),
    **desk("titles_edition", on_list="publish draft"),
    **routes(READERS, "report_changelist report_xlsx nation_list", None, "admin:titles_"),
    **routes(GOVERNORS, "admin:titles_nation_move"),
    **routes(ORGANISERS, "own-report own-report-xlsx"),
    **desk("titles_yearstart", on_list="enter known", governed="move remove"),
}
