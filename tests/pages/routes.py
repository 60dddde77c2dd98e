"""Every URL, and who may open it. A URL that is not listed here fails the test."""

STRANGER, OWNER, OTHER, SECRETARY = "stranger", "organiser", "another organiser", "secretary"
ORGANISERS = {OWNER, OTHER}
READERS = APPROVERS = GOVERNORS = STAFF = {SECRETARY}
SIGNED_IN = ORGANISERS | STAFF
EVERYONE = SIGNED_IN | {STRANGER}


def routes(who, names, argument=None, prefix=""):
    """`argument` names the records, in the test's scene, whose keys complete the URL."""
    return {prefix + name: (who, argument) for name in names.split()}


def desk(model, *, on_list="", decided="", governed="", read="", readers=READERS, governors=GOVERNORS):
    prefix, record = f"admin:{model}_", model.partition("_")[2]
    return (
        routes(readers, "changelist", None, prefix)
        | routes(readers, f"change {read}", record, prefix)
        | routes(governors, on_list, None, prefix)
        | routes(APPROVERS, decided, record, prefix)
        | routes(governors, governed, record, prefix)
    )


ROUTES = {
    **routes(EVERYONE, "home titles rankings rules healthz account_login account_logout admin:login"),
    **routes(EVERYONE, "openapi-json openapi-view api-root", None, "api:"),
    **routes(EVERYONE, "statement", "player"),
    **routes(EVERYONE, "invitation", "link"),
    **routes(SIGNED_IN, "signed-in account_change_password"),
    **routes(ORGANISERS, "home events notify table upload blank notify-series tokens", None, "organiser:"),
    **routes({OWNER}, "event cancel move upload-for", "event", "organiser:"),
    **routes({OWNER}, "preview", "draft", "organiser:"),
    **routes({OWNER}, "result original withdraw", "submission", "organiser:"),
    **routes({OWNER}, "entrant", "draft position", "organiser:"),
    **routes({OWNER}, "batch", "batch", "organiser:"),
    **routes({OWNER}, "series cancel-series", "series", "organiser:"),
    **routes({OWNER}, "revoke", "token", "organiser:"),
    **routes(ORGANISERS, "notify_event list_events notify_series", None, "api:"),
    **routes(ORGANISERS, "check_result check_result_file submit_result submit_result_file", None, "api:"),
    **routes({OWNER}, "get_event move_event cancel_event", "event", "api:"),
    **routes({OWNER}, "get_series", "series", "api:"),
    **routes({OWNER}, "get_result withdraw_result", "submission", "api:"),
    **routes(STAFF, "admin:index admin:jsi18n"),
    **desk(
        "registry_organiser",
        on_list="sanction",
        governed="invite edit trust dates renew suspend resume revoke",
    ),
    **desk("registry_person", on_list="invite", governed="remove"),
    **desk("registry_invitation", governed="cancel"),
    **desk("registry_event", decided="approve decline cancel approve-move decline-move"),
    **desk("registry_series", decided="approve decline"),
    **desk("registry_token", governed="revoke"),
    **desk("registry_submission", read="original", decided="approve return reject"),
    **desk("registry_question", governed="answer"),
    **desk("registry_player"),
    **desk("registry_job", governed="retry"),
    **desk("registry_action"),
    **desk("titles_entry"),
    **desk("titles_yearstart", on_list="enter known"),
}
