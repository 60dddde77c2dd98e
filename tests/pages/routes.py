"""Every URL, and who may open it. A URL that is not listed here fails the test."""

STRANGER, OWNER, OTHER, SECRETARY = "stranger", "organiser", "another organiser", "secretary"
ORGANISERS = {OWNER, OTHER}
READERS = APPROVERS = GOVERNORS = STAFF = {SECRETARY}
SIGNED_IN = ORGANISERS | STAFF
EVERYONE = SIGNED_IN | {STRANGER}


def routes(who, names, argument=None, prefix=""):
    """`argument` names the record, in the test's scene, whose key completes the URL."""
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
    **routes(EVERYONE, "statement", "player"),
    **routes(EVERYONE, "invitation", "token"),
    **routes(SIGNED_IN, "signed-in account_change_password"),
    **routes(ORGANISERS, "home events notify table upload blank", None, "organiser:"),
    **routes({OWNER}, "event cancel upload-for", "event", "organiser:"),
    **routes({OWNER}, "preview", "draft", "organiser:"),
    **routes({OWNER}, "result original withdraw", "submission", "organiser:"),
    **routes(STAFF, "admin:index admin:jsi18n"),
    **desk(
        "registry_organiser", on_list="sanction", governed="invite edit dates renew suspend resume revoke"
    ),
    **desk("registry_person", on_list="invite", governed="remove"),
    **desk("registry_invitation", governed="cancel"),
    **desk("registry_event", decided="approve decline cancel"),
    **desk("registry_submission", read="original", decided="approve return reject"),
    **desk("registry_question", governed="answer"),
    **desk("registry_player"),
    **desk("registry_job", governed="retry"),
    **desk("registry_action"),
    **desk("titles_entry"),
    **desk("titles_yearstart", on_list="enter known"),
}
